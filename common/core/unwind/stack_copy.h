/* A piece of another thread's stack. The kernel copies it, so the thread may exit meanwhile. */
#ifndef MPIPROF_CORE_UNWIND_STACK_COPY_H
#define MPIPROF_CORE_UNWIND_STACK_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STACK_COPY_PAGES = 4, STACK_COPY_PAGE_BYTES = 4096 };

struct thread;

struct stack_copy {
    const struct thread *thread; /* whose it is, for its Python frames; the caller sets this */
    uintptr_t start;
    size_t bytes;
    bool has_moved; /* to another piece, since it was taken */
    uint64_t words[(size_t)STACK_COPY_PAGES * STACK_COPY_PAGE_BYTES / sizeof(uint64_t)];
};

/* From the address upwards. False if that cannot be read. Changes errno. */
bool stack_copy_take(struct stack_copy *copy, uintptr_t address);

/* An aligned word. For one outside the piece, takes another. */
static inline bool stack_copy_read(struct stack_copy *copy, uintptr_t address, uint64_t *word)
{
    if (address - copy->start >= copy->bytes) {
        bool is_readable = stack_copy_take(copy, address);
        copy->has_moved = true;
        if (!is_readable)
            return false;
    }
    *word = copy->words[(address - copy->start) / sizeof *word];
    return true;
}

#endif
