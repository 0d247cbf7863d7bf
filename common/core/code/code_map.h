/* Finds the module that holds some code, quickly, from a signal handler, and while other threads
 * load and unload libraries. It never asks the loader, whose lock the thread itself may hold. */
#ifndef MPIPROF_CORE_CODE_CODE_MAP_H
#define MPIPROF_CORE_CODE_CODE_MAP_H

#include "common/core/code/image.h"
#include "common/core/code/owner.h"

/* An executable segment, as it was once loaded. Entries never move or change. */
struct loaded_code {
    uintptr_t start, end;
    uintptr_t bias;
    const unsigned char *unwind_index; /* .eh_frame_hdr, or NULL */
    uint32_t module;                   /* its number */
    enum code_owner owner;
    uint64_t module_hash; /* the same in every process */

    bool is_permanent;
    /* Bytes of the module that tell it from another loaded there later, and their hash. */
    struct byte_span fingerprint;
    uint64_t fingerprint_hash;
};

/* One thread's memory of code that is in no module. A just-in-time compiler may give each function
 * a mapping of its own, and to read the list of those takes as long as a hundred samples. */
struct code_misses {
    uint32_t count;
    struct code_miss {
        uintptr_t start, end;
        uint32_t left_before_retry;
    } mappings[32];
};

/* NULL if the address is no module's code. `misses` may be NULL. The process must have started.
 * Changes errno. */
const struct loaded_code *code_map_find(uintptr_t address, struct code_misses *misses)
    CORE_SYMBOL(code_map_find);

/* In the child of a fork that is to start afresh. */
void code_map_forget(void);

#endif
