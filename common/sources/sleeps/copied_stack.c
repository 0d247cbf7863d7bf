#include "common/sources/sleeps/copied_stack.h"

#include <link.h>

struct start {
    struct copied_stack *space;
    uintptr_t stack_pointer, program_counter;
};

/* Runs inside dl_iterate_phdr(), whose lock keeps every module mapped. */
static int walk_copy(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)module, (void)size;
    const struct start *start = argument;
    struct copied_stack *space = start->space;
    struct walk walk;
    walk_begin_in_copy(&walk, &space->walk.cache, &space->copy, start->stack_pointer,
                       start->program_counter);
    sleep_stack_collect(&space->walk.stack, &walk);
    return 1;
}

void copied_stack_walk(struct copied_stack *space, const struct thread *thread,
                       uintptr_t stack_pointer, uintptr_t program_counter)
{
    space->copy.thread = thread;
    dl_iterate_phdr(walk_copy, &(struct start){space, stack_pointer, program_counter});
}
