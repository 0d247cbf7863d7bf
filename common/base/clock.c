#include "common/base/clock.h"

#include "common/base/text.h"

#include <string.h>

struct clock_traits clock_traits = {.read_cost_ticks = 1};
static struct clock_mark start_mark;

/* Integers only: the program may have floating-point traps on. */
__extension__ typedef unsigned __int128 wide;

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return clock_timespec_ns(now);
}

static bool kernel_trusts_counter(void)
{
#if defined(__x86_64__)
    /* The kernel keeps "tsc" only while the counter is constant in rate and equal on all cores. */
    char source[32];
    return text_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          source, sizeof source) > 0 &&
           strcmp(source, "tsc\n") == 0;
#else
    /* The architecture promises that of its generic timer. */
    return true;
#endif
}

static uint64_t measure_read_cost(void)
{
    enum { TRIES = 8, READS = 16 };
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t first = clock_ticks();
        uint64_t last = first;
        for (int read = 0; read < READS; read++)
            last = clock_ticks();
        least = min_u64(least, (last - first) / READS);
    }
    return max_u64(least, 1);
}

void clock_start(void)
{
    clock_traits.uses_counter = kernel_trusts_counter();
    clock_forget_halts();
    clock_traits.read_cost_ticks = measure_read_cost();
    start_mark = clock_mark_now();
}

struct clock_mark clock_mark_now(void)
{
    /* An interruption between the two reads would skew every time, so keep the tightest pair. */
    enum { TRIES = 4 };
    struct clock_mark best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t before = clock_real_ticks();
        uint64_t ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t span = clock_real_ticks() - before;
        if (span < tightest) {
            tightest = span;
            best = (struct clock_mark){before + span / 2, ns};
        }
    }
    return best;
}

int64_t clock_ticks_to_ns(uint64_t ticks, struct clock_mark first, struct clock_mark last)
{
    wide ns = (wide)ticks * (last.monotonic_ns - first.monotonic_ns) /
              max_u64(last.ticks - first.ticks, 1);
    return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

uint64_t clock_ns_to_ticks(uint64_t ns)
{
    struct clock_mark now = clock_mark_now();
    return (uint64_t)((wide)ns * (now.ticks - start_mark.ticks) /
                      max_u64(now.monotonic_ns - start_mark.monotonic_ns, 1));
}

uint64_t clock_real_ticks(void)
{
    return clock_traits.uses_counter ? clock_counter() : clock_read_ns(CLOCK_MONOTONIC);
}

uint64_t clock_ticks_slowly(uint64_t counter)
{
    return clock_less_halts(clock_traits.uses_counter ? counter : clock_read_ns(CLOCK_MONOTONIC));
}

/* Returns a real time that is later than any which a reader took before it was held up. */
static uint64_t hold_up_readers(void)
{
    /* A processor may read the counter a little after a load that follows it. */
    enum { READS_TO_OUTLAST_THAT = 32 };
    __atomic_store_n(&clock_traits.is_plain_counter, false, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&clock_traits.halts_version, 1, __ATOMIC_SEQ_CST);
    for (int read = 0; read < READS_TO_OUTLAST_THAT; read++)
        clock_real_ticks();
    return clock_real_ticks();
}

static struct clock_halts release_readers(struct clock_halts halts)
{
    __atomic_store_n(&clock_traits.halts.lost_ticks, halts.lost_ticks, __ATOMIC_RELEASE);
    __atomic_store_n(&clock_traits.halts.resumed_at_ticks, halts.resumed_at_ticks,
                     __ATOMIC_RELEASE);
    __atomic_store_n(&clock_traits.halts.halted_at_ticks, halts.halted_at_ticks, __ATOMIC_RELEASE);
    __atomic_fetch_add(&clock_traits.halts_version, 1, __ATOMIC_SEQ_CST);
    return halts;
}

struct clock_halts clock_halt(void)
{
    struct clock_halts halts = clock_traits.halts;
    halts.halted_at_ticks = hold_up_readers() - halts.lost_ticks;
    return release_readers(halts);
}

struct clock_halts clock_resume(void)
{
    uint64_t stood_ticks = clock_traits.halts.halted_at_ticks;
    return release_readers((struct clock_halts){hold_up_readers() - stood_ticks, stood_ticks, 0});
}

void clock_forget_halts(void)
{
    clock_traits.halts = (struct clock_halts){0};
    clock_traits.halts_version = 0;
    clock_traits.is_plain_counter = clock_traits.uses_counter;
}
