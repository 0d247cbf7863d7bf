/* A known number of page faults. */
#ifndef PAGES_H
#define PAGES_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void touch(size_t pages)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), bytes = pages * page_bytes;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        ((volatile char *)memory)[page * page_bytes] = 1;
    munmap(memory, bytes);
}

#endif
