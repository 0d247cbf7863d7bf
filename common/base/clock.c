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
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

#if defined(__x86_64__)
/* The kernel keeps "tsc" only while the counter is constant in rate and equal on all cores. */
static bool kernel_trusts_counter(void)
{
    char source[32];
    return text_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          source, sizeof source) > 0 &&
           strcmp(source, "tsc\n") == 0;
}
#else
/* The architecture promises that of its generic timer. */
static bool kernel_trusts_counter(void)
{
    return true;
}
#endif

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
        uint64_t before = clock_ticks();
        uint64_t ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t span = clock_ticks() - before;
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

uint64_t clock_ticks_from_kernel(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}
