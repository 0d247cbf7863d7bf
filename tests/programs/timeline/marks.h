/* A program says when its phases were, in nanoseconds since it called mark_start(). */
#ifndef MPIPROF_TESTS_TIMELINE_MARKS_H
#define MPIPROF_TESTS_TIMELINE_MARKS_H

#include <stdio.h>
#include <time.h>

static long start_ns;

static inline long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline void mark_start(void)
{
    start_ns = clock_ns(CLOCK_MONOTONIC);
}

static inline void mark(const char *name)
{
    printf("%s %ld\n", name, clock_ns(CLOCK_MONOTONIC) - start_ns);
    fflush(stdout);
}

/* For that much CPU time, nearly all of it in the calling function. */
#define WORK(ms)                                                                                   \
    for (long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (ms)*1000000L;                          \
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)                                              \
        for (volatile int step = 0; step < 100000; step++)

static inline void nap(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

#endif
