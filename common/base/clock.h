/* The profiler's clock: the cycle counter where the kernel trusts it, else CLOCK_MONOTONIC. It
 * can be halted, and then goes on from where it stood. */
#ifndef MPIPROF_BASE_CLOCK_H
#define MPIPROF_BASE_CLOCK_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <time.h>

enum { NS_PER_S = 1000000000 };

struct clock_halts {
    uint64_t lost_ticks;       /* in those that have ended */
    uint64_t resumed_at_ticks; /* these two as the clock read; 0 if there is none */
    uint64_t halted_at_ticks;
};

struct clock_traits {
    bool uses_counter;
    bool is_plain_counter;  /* and has never been halted */
    uint32_t halts_version; /* odd while they change */
    struct clock_halts halts;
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

/* One thread at a time, with its signals blocked. Each returns the new state. */
struct clock_halts clock_halt(void);
struct clock_halts clock_resume(void);
void clock_forget_halts(void);

/* The same source, never halted. Marks are of this. */
uint64_t clock_real_ticks(void) CORE_SYMBOL(clock_real_ticks);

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

/* The source must be read first. The result then never goes back, however late this comes. */
ALWAYS_INLINE uint64_t clock_less_halts(uint64_t real_ticks)
{
    const struct clock_halts *halts = &clock_traits.halts;
    for (;;) {
        uint32_t version = __atomic_load_n(&clock_traits.halts_version, __ATOMIC_ACQUIRE);
        uint64_t ticks = __atomic_load_n(&halts->halted_at_ticks, __ATOMIC_ACQUIRE);
        if (!ticks)
            ticks = max_u64(real_ticks - __atomic_load_n(&halts->lost_ticks, __ATOMIC_ACQUIRE),
                            __atomic_load_n(&halts->resumed_at_ticks, __ATOMIC_ACQUIRE));
        if ((version & ~1U) == __atomic_load_n(&clock_traits.halts_version, __ATOMIC_RELAXED))
            return ticks;
    }
}

static inline bool clock_is_halted(void)
{
    return __atomic_load_n(&clock_traits.halts.halted_at_ticks, __ATOMIC_RELAXED) != 0;
}

ALWAYS_INLINE bool clock_is_plain(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return __atomic_load_n(&clock_traits.is_plain_counter, __ATOMIC_RELAXED);
}

/* Cold, so that callers keep no registers free for it. */
COLD uint64_t clock_ticks_slowly(uint64_t counter) CORE_SYMBOL(clock_ticks_slowly);

/* For a counter that was read a moment ago. */
ALWAYS_INLINE uint64_t clock_ticks_at(uint64_t counter)
{
    return LIKELY(clock_is_plain()) ? counter : clock_ticks_slowly(counter);
}

ALWAYS_INLINE uint64_t clock_ticks(void)
{
    return clock_ticks_at(clock_counter());
}

static inline uint64_t clock_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

#endif
