/* The share of a busy thread's time that samples take, 20 frames deep or, with DEEP_STACK set,
 * under 128 distinct functions that each have arrays and saved registers. Whole runs vary by more
 * than a sampler costs, so this watches the clock and adds up the gaps.
 *
 * The machine's own interruptions are as large. So a forked twin, which is not sampled, takes turns
 * with the process on one core, and the figure is their difference. The argument is the seconds
 * that each works. It prints the per cent for the first, and for the rest. */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 20,
    STRETCHES_PER_S = 25,
    MOST_STRETCHES = 60 * STRETCHES_PER_S,
    STRETCH_NS = 1000000000 / STRETCHES_PER_S,
    WAKING_NS = 20000000, /* longer than any default period */
    SHORTEST_GAP_NS = 300,
    LONGEST_GAP_NS = 500000, /* past this, another process had the core */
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

/* Without the tenth at each end, where a burst of the machine's hit only one of the two. A median
 * would also drop what a sampler does now and then. */
static double trimmed_mean(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    size_t dropped = count / 10;
    double sum = 0;
    for (size_t index = dropped; index < count - dropped; index++)
        sum += values[index];
    return sum / (double)(count - 2 * dropped);
}

/* A busy thread has no sleep for the first sample after it to account for. */
static double take_turn(void)
{
    for (int64_t end_ns = now_ns() + WAKING_NS; now_ns() < end_ns;)
        continue;
    return getenv("DEEP_STACK") ? upper(1, DEPTH, STRETCH_NS) : descend(DEPTH);
}

static void be_twin(int line)
{
    for (double share; read(line, &share, sizeof share) > 0;) {
        share = take_turn();
        if (write(line, &share, sizeof share) < 0)
            break;
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) * STRETCHES_PER_S : 0;
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    int ends[2];
    if (count <= STRETCHES_PER_S || count > MOST_STRETCHES ||
        sched_setaffinity(0, sizeof core, &core) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return 1;
    if (fork() == 0) {
        close(ends[0]);
        be_twin(ends[1]);
    }
    close(ends[1]);
    static double added[MOST_STRETCHES];
    for (size_t stretch = 0; stretch < count; stretch++) {
        double own = take_turn(), twins;
        if (write(ends[0], &own, sizeof own) < 0 || read(ends[0], &twins, sizeof twins) <= 0)
            return 1;
        added[stretch] = 100 * (own - twins);
    }
    printf("percent %.4f %.4f\n", trimmed_mean(added, STRETCHES_PER_S),
           trimmed_mean(added + STRETCHES_PER_S, count - STRETCHES_PER_S));
    return 0;
}
