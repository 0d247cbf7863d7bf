/* The profiler's clock: the cycle counter where the kernel trusts it, else CLOCK_MONOTONIC. */
#ifndef MPIPROF_BASE_CLOCK_H
#define MPIPROF_BASE_CLOCK_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <time.h>

enum { NS_PER_S = 1000000000 };

struct clock_traits {
    bool uses_counter;
    uint64_t read_cost_ticks; /* of one clock_ticks(); at least 1 */
};
extern struct clock_traits clock_traits CORE_SYMBOL(clock_traits);

/* One instant on both scales. Two of them give the length of a tick. */
struct clock_mark {
    uint64_t ticks;
    uint64_t monotonic_ns;
};

/* Chooses the source. Ticks read before this call are on another scale. */
void clock_start(void) CORE_SYMBOL(clock_start);

struct clock_mark clock_mark_now(void) CORE_SYMBOL(clock_mark_now);

/* Converts a duration, at the rate seen between two marks. Rounds down. */
int64_t clock_ticks_to_ns(uint64_t ticks, struct clock_mark first, struct clock_mark last)
    CORE_SYMBOL(clock_ticks_to_ns);

/* At the rate seen since clock_start(). */
uint64_t clock_ns_to_ticks(uint64_t ns) CORE_SYMBOL(clock_ns_to_ticks);

uint64_t clock_read_ns(clockid_t clock) CORE_SYMBOL(clock_read_ns);

/* The cycle counter itself. It is the clock only if clock_traits says so. */
ALWAYS_INLINE uint64_t clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

/* Cold, so that callers keep no registers free for it. */
COLD uint64_t clock_ticks_from_kernel(void) CORE_SYMBOL(clock_ticks_from_kernel);

ALWAYS_INLINE uint64_t clock_ticks(void)
{
    return LIKELY(clock_traits.uses_counter) ? clock_counter() : clock_ticks_from_kernel();
}

#endif
