/* Reads words at addresses that unwind rules computed, which may be wrong, without faulting. */
#ifndef MPIPROF_CORE_UNWIND_STACK_MEMORY_H
#define MPIPROF_CORE_UNWIND_STACK_MEMORY_H

#include "common/core/code/readable.h"
#include "common/core/unwind/stack_copy.h"

struct stack_memory {
    uintptr_t page;          /* the last found readable, which is trusted for one walk */
    struct stack_copy *copy; /* if the stack is another thread's */
};

/* Out of the sanitizers' sight: these words belong to other functions, and to the compiler. */
__attribute__((no_sanitize("address", "thread"))) static inline bool
stack_memory_read(struct stack_memory *memory, uintptr_t address, uint64_t *word)
{
    if (memory->copy)
        return address % sizeof *word == 0 && stack_copy_read(memory->copy, address, word);
    if (address % sizeof *word || (page_of(address) != memory->page && !page_is_readable(address)))
        return false;
    memory->page = page_of(address);
    *word = *(const uint64_t *)address;
    return true;
}

#endif
