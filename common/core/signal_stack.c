#include "common/core/signal_stack.h"

#include "common/base/surroundings.h"

#include <errno.h>

/* A stack of this size has room for a sample on top of a handler. It also stays in place because
 * runtimes check that their handlers run on theirs, or make it into a coroutine's. */
enum { LARGE_STACK_BYTES = 32 * 1024 };

static FAST_THREAD_LOCAL struct {
    char *own;        /* its lowest byte; NULL if it is not open */
    stack_t programs; /* as the program last set it */
} stacks;

static int call_kernel(const stack_t *wanted, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, wanted, old);
}

static stack_t kernels_stack(void)
{
    stack_t current = {.ss_flags = SS_DISABLE};
    call_kernel(NULL, &current);
    return current;
}

static bool is_own(stack_t stack)
{
    return stacks.own && stack.ss_sp == stacks.own && !(stack.ss_flags & SS_DISABLE);
}

/* Any other flag means that the stack is in use, or that a handler may leave it and come back. */
static void stand_in_for(stack_t programs)
{
    stacks.programs = programs;
    if (programs.ss_flags == SS_DISABLE ||
        (programs.ss_flags == 0 && programs.ss_size < LARGE_STACK_BYTES))
        call_kernel(&(stack_t){.ss_sp = stacks.own, .ss_size = HANDLER_STACK_BYTES}, NULL);
}

void signal_stack_open(void *top)
{
    /* The child of a fork has its parent's. */
    stack_t current = kernels_stack(), programs = is_own(current) ? stacks.programs : current;
    stacks.own = (char *)top - HANDLER_STACK_BYTES;
    stand_in_for(programs);
}

bool signal_stack_close(void)
{
    if (is_own(kernels_stack()) && call_kernel(&stacks.programs, NULL) != 0)
        return false;
    stacks.own = NULL;
    return true;
}

bool signal_stack_holds(uintptr_t address)
{
    return stacks.own && (address - (uintptr_t)stacks.own < HANDLER_STACK_BYTES ||
                          address - (uintptr_t)stacks.programs.ss_sp < stacks.programs.ss_size);
}

bool signal_stack_is_open(void)
{
    return stacks.own != NULL;
}

/* `current` is the kernel's, and `seen` the program's. Returns an error number. */
static int change(const stack_t *wanted, stack_t current, stack_t seen)
{
    if (seen.ss_flags & SS_ONSTACK)
        return EPERM;
    if (current.ss_flags & SS_ONSTACK) {
        /* A handler runs on ours where it would have run on the thread's, so ours has to stay. */
        stacks.programs = wanted->ss_flags & SS_DISABLE ? seen : *wanted;
        return 0;
    }
    if (call_kernel(wanted, NULL) != 0)
        return errno;
    stand_in_for(kernels_stack());
    return 0;
}

int signal_stack_answer(const stack_t *wanted, stack_t *old)
{
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    stack_t current = kernels_stack(), seen = is_own(current) ? stacks.programs : current;
    if (!(seen.ss_flags & SS_DISABLE))
        seen.ss_flags |= current.ss_flags & SS_ONSTACK;
    int failure = wanted ? change(wanted, current, seen) : 0;
    signals_mask(SIG_SETMASK, blocked);
    if (failure) {
        errno = failure;
        return -1;
    }
    if (old)
        *old = seen;
    return 0;
}
