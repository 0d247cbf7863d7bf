/* The kernel's list of this process's mappings, read with no allocation and no lock of libc's. */
#ifndef MPIPROF_CORE_CODE_MAPPING_H
#define MPIPROF_CORE_CODE_MAPPING_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t start, end;
    uint64_t file_offset;
    uint64_t inode;
    bool executable;
    uintptr_t file_start; /* where the file's first page is mapped too; 0 if nowhere below */
    char *path;           /* in `text`; "" for anonymous memory */
    char text[2 * PATH_MAX];
};

/* False if no mapping holds the address, or the list cannot be read. Async-signal-safe. */
bool mapping_find(uintptr_t address, struct mapping *found);

#endif
