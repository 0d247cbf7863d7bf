/* The share of a busy thread's time that interruptions take, 20 frames deep or, with
 * DEEP_STACK set, under 128 distinct functions that each have arrays and saved registers. Whole
 * runs vary by more than a sampler costs, so this watches the clock and adds up the gaps. Other
 * interruptions come in bursts, so it gives the lower quartile of many short stretches.
 *
 * With an argument, it blocks mpiprof's signal, which stops its triggers, in every other stretch,
 * and gives the median difference. That is finer, but serves no other sampler. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    DEPTH = 20,
    STRETCHES = 48,
    STRETCH_NS = 20000000,
    SHORTEST_GAP_NS = 300,
    LONGEST_GAP_NS = 200000, /* past this, another process had the core */
};

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static double interrupted_share(void)
{
    int64_t running_ns = 0, interrupted_ns = 0;
    for (int64_t before_ns = now_ns(); running_ns < STRETCH_NS;) {
        int64_t gap_ns = now_ns() - before_ns;
        before_ns += gap_ns;
        if (gap_ns < SHORTEST_GAP_NS)
            running_ns += gap_ns;
        else if (gap_ns < LONGEST_GAP_NS)
            interrupted_ns += gap_ns;
    }
    return (double)interrupted_ns / (double)running_ns;
}

__attribute__((noinline)) static double descend(int depth) // NOLINT(misc-no-recursion)
{
    volatile double share = depth ? descend(depth - 1) : interrupted_share();
    return share;
}

#define LEVEL(name, next)                                                                          \
    __attribute__((noinline)) static double name(long a, long b, long c)                           \
    {                                                                                              \
        volatile long array[60];                                                                   \
        double share = next(a + 1, b ^ c, c + a);                                                  \
        array[a % 60] = a * b + c;                                                                 \
        return share + (double)(array[a % 60] & 0);                                                \
    }
#define LEVELS_4(name, next)                                                                       \
    LEVEL(name##a, next) LEVEL(name##b, name##a) LEVEL(name##c, name##b) LEVEL(name, name##c)
#define LEVELS_16(name, next)                                                                      \
    LEVELS_4(name##e, next)                                                                        \
    LEVELS_4(name##f, name##e) LEVELS_4(name##g, name##f) LEVELS_4(name, name##g)
#define LEVELS_64(name, next)                                                                      \
    LEVELS_16(name##i, next)                                                                       \
    LEVELS_16(name##j, name##i) LEVELS_16(name##k, name##j) LEVELS_16(name, name##k)
#define LAST_LEVEL(a, b, c) interrupted_share()
LEVELS_64(lower, LAST_LEVEL)
LEVELS_64(upper, lower)

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double share_while_masked(int how)
{
    sigset_t sample;
    sigemptyset(&sample);
    sigaddset(&sample, SIGURG);
    sigprocmask(how, &sample, NULL);
    return getenv("DEEP_STACK") ? upper(how, DEPTH, STRETCHES) : descend(DEPTH);
}

int main(int argc, char **argv)
{
    (void)argv;
    double shares[STRETCHES];
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        double unsampled = argc > 1 ? share_while_masked(SIG_BLOCK) : 0;
        shares[stretch] = share_while_masked(SIG_UNBLOCK) - unsampled;
    }
    qsort(shares, STRETCHES, sizeof *shares, ascending);
    printf("percent %.4f\n", 100 * shares[argc > 1 ? STRETCHES / 2 : STRETCHES / 4]);
    return 0;
}
