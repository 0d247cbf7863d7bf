/* The kernel's coarse clock, which moves once in a timer tick of 1 to 10 ms, whether this thread
 * runs or sleeps. It is read straight from the page that the kernel shares with the vDSO: a call of
 * clock_gettime() on each side of a call would cost more than all the rest of a wrapper. */
#ifndef MPIPROF_CORE_COARSE_CLOCK_H
#define MPIPROF_CORE_COARSE_CLOCK_H

#include "common/base/clock.h"

#include <stdatomic.h>

struct coarse_clock {
    const volatile uint64_t *_Atomic time; /* seconds, then nanoseconds; never NULL */
    uint64_t step_ns;
    uint64_t step_ticks; /* 0 until it is found */
};
extern struct coarse_clock coarse_clock CORE_SYMBOL(coarse_clock);

/* Looks for it, once. Returns whether it is there; if not, it reads as a constant. Keeps errno. */
bool coarse_clock_find(void) CORE_SYMBOL(coarse_clock_find);

/* In nanoseconds. Two of these differ if the clock has moved between them. */
ALWAYS_INLINE uint64_t coarse_clock_read(void)
{
    const volatile uint64_t *time = atomic_load_explicit(&coarse_clock.time, memory_order_relaxed);
    return time[0] * NS_PER_S + time[1];
}

/* At least 1 for readings that differ. Too many if the date was set in between. */
uint64_t coarse_clock_steps(uint64_t earlier, uint64_t later) CORE_SYMBOL(coarse_clock_steps);

#endif
