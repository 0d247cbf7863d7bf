/* Walks a thread's stack by the unwind tables, so it needs no frame pointers.
 *
 * It may run in a signal handler that interrupted the loader, malloc or a C++ throw, where
 * libunwind deadlocks and libgcc's unwinder crashes. Copying the stack to unwind it later would
 * lose the callers of any function with a large local array. */
#ifndef MPIPROF_CORE_UNWIND_WALK_H
#define MPIPROF_CORE_UNWIND_WALK_H

#include "common/core/code/code_map.h"
#include "common/core/unwind/simple_rule.h"
#include "common/core/unwind/stack_memory.h"

#include <stdalign.h>

enum { CACHED_SIMPLE_PAIRS = 256, CACHED_RULES = 16, MODULES_PER_WALK = 8 };

/* What a thread keeps between walks, of which only one may run at a time. Zeroed, it is empty. */
struct walk_cache {
    alignas(64) struct cached_simple_rule {
        uint64_t key;
        struct simple_rule rule;
    } simple[CACHED_SIMPLE_PAIRS][2];
    struct code_misses misses;
    struct cached_rule {
        const struct loaded_code *code;
        uintptr_t address;
        struct frame_rule rule;
    } rules[CACHED_RULES];
};

struct walk_frame {
    uintptr_t address;              /* of the interrupted instruction, or of a byte in a call */
    const struct loaded_code *code; /* NULL if it is in no module */
};

struct walk {
    struct walk_frame frame;
    bool is_complete;      /* the frame proved to be the thread's first */
    uintptr_t return_slot; /* where its address was read; 0 if it was not, or after a signal */

    struct registers registers;
    struct stack_memory memory;
    struct walk_cache *cache;
    size_t steps;
    size_t module_count; /* found to be still loaded, which takes a system call */
    const struct loaded_code *modules[MODULES_PER_WALK];
};

/* Starts at the frame of `walk->registers`. The process must have started. Both change errno. */
void walk_begin(struct walk *walk, struct walk_cache *cache) CORE_SYMBOL(walk_begin);

/* The same for a thread that sleeps. It may wake and unload a module, so the whole walk must run
 * inside dl_iterate_phdr(). */
void walk_begin_in_copy(struct walk *walk, struct walk_cache *cache, struct stack_copy *copy,
                        uintptr_t stack_pointer, uintptr_t program_counter);

/* Moves to the caller. False if there is none, or it cannot be found. */
bool walk_next(struct walk *walk) CORE_SYMBOL(walk_next);

#endif
