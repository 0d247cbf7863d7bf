#include "common/runtime/process/aside.h"

#include "common/base/surroundings.h"

#include <sys/mman.h>

/* Only the pages that are touched cost memory. */
enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 256 << 10 };

void call_on_stack(void *argument, void (*function)(void *), void *stack_top);

void aside_run(void (*work)(void *argument), void *argument)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) {
        work(argument);
    } else {
        mprotect(stack, GUARD_BYTES, PROT_NONE);
        call_on_stack(argument, work, stack + STACK_BYTES);
        munmap(stack, STACK_BYTES);
    }
    surroundings_restore(&saved);
}
