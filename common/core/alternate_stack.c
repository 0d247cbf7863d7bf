#include "common/core/alternate_stack.h"

#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/base/surroundings.h"
#include "common/core/signal_stack.h"

#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Only the pages that are touched cost memory. */
enum { LARGE_BYTES = 8 << 20, SMALL_BYTES = 256 << 10, GUARD_BYTES = 64 << 10 };

/* Keeps a stack between uses. */
struct slot {
    alignas(CACHE_LINE_BYTES) atomic_bool is_taken;
    char *stack;
};

struct pool {
    size_t stack_bytes;
    unsigned slot_count;
    struct slot *slots;
};

static struct slot large_slots[8], small_slots[128];
static const struct pool large = {LARGE_BYTES, COUNT_OF(large_slots), large_slots};
static const struct pool small = {SMALL_BYTES, COUNT_OF(small_slots), small_slots};

static FAST_THREAD_LOCAL struct stack_in_use {
    char *bottom;
    size_t bytes;
    uintptr_t program_stack_pointer;
} in_use;

static bool is_on_stack_in_use(uintptr_t address)
{
    return address - (uintptr_t)in_use.bottom < in_use.bytes;
}

uintptr_t alternate_stack_program_stack_pointer(uintptr_t stack_pointer)
{
    return is_on_stack_in_use(stack_pointer) ? in_use.program_stack_pointer : stack_pointer;
}

/* NULL if all are taken. A thread goes back to the small one that it had, which its cache holds. */
static struct slot *take_slot(const struct pool *pool)
{
    static FAST_THREAD_LOCAL unsigned usual_small;
    unsigned first = pool == &small ? usual_small : 0;
    for (unsigned step = 0; step < pool->slot_count; step++) {
        unsigned index = (first + step) % pool->slot_count;
        if (atomic_exchange_explicit(&pool->slots[index].is_taken, true, memory_order_acquire))
            continue;
        usual_small = pool == &small ? index : usual_small;
        return &pool->slots[index];
    }
    return NULL;
}

static COLD char *map_stack(size_t bytes)
{
    int program_errno = errno;
    char *stack = memory_map_stack(bytes);
    if (stack)
        kernel_mprotect(stack, GUARD_BYTES, PROT_NONE);
    errno = program_errno;
    return stack;
}

ALWAYS_INLINE void run_on(const struct pool *pool, void (*work)(void *argument), void *argument)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (is_on_stack_in_use(here) && in_use.bytes >= pool->stack_bytes) {
        work(argument);
        return;
    }
    struct slot *slot = take_slot(pool);
    char *stack = slot && slot->stack ? slot->stack : map_stack(pool->stack_bytes);
    if (stack) {
        struct stack_in_use outer = in_use;
        in_use = (struct stack_in_use){stack, pool->stack_bytes,
                                       alternate_stack_program_stack_pointer(here)};
        call_on_stack(argument, work, stack + pool->stack_bytes);
        in_use = outer;
    } else {
        work(argument);
    }
    if (slot) {
        slot->stack = stack;
        atomic_store_explicit(&slot->is_taken, false, memory_order_release);
    } else if (stack) {
        kernel_munmap(stack, pool->stack_bytes);
    }
}

/* Once a handler has left the alternate stack, the next signal would overwrite its frames there. */
ALWAYS_INLINE bool is_on_signal_stack(void)
{
    return signal_stack_holds((uintptr_t)__builtin_frame_address(0));
}

void alternate_stack_run(void (*work)(void *argument), void *argument)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    if (is_on_signal_stack())
        signals_mask(SIG_BLOCK, ALL_SIGNALS);
    run_on(&large, work, argument);
    surroundings_restore(&saved);
}

void alternate_stack_run_quick(void (*work)(void *argument), void *argument)
{
    struct cancellation cancellation;
    cancellation_hold(&cancellation);
    if (is_on_signal_stack())
        work(argument);
    else
        run_on(&small, work, argument);
    cancellation_restore(&cancellation);
}
