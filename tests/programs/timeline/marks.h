/* A program says when its phases were, by both clocks that the profiler may use. */
#ifndef MPIPROF_TESTS_TIMELINE_MARKS_H
#define MPIPROF_TESTS_TIMELINE_MARKS_H

#include "common/base/clock.h"

#include <stdio.h>
#include <time.h>

static inline long clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline void mark(const char *name)
{
    printf("%s %lu %ld\n", name, clock_counter(), clock_ns(CLOCK_MONOTONIC));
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
