/* Lets a program say how long it was blocked at each line, by the kernel's own accounts. */
#ifndef MPIPROF_TESTS_SLEEPS_TIMED_H
#define MPIPROF_TESTS_SLEEPS_TIMED_H

#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_LINES = 400 };

static __thread double blocked_at[MOST_LINES];

/* Past any wrapper, which would count it as I/O. */
static inline double queued_seconds(void)
{
    char text[80] = "";
    long file = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY);
    syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    char *rest;
    strtoll(text, &rest, 10);
    return 1e-9 * (double)strtoll(rest, NULL, 10);
}

/* A clock that runs only while the thread is blocked. */
static inline double blocked_seconds(void)
{
    for (;;) {
        double queued = queued_seconds();
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        double off_cpu = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - cpu_seconds();
        if (queued_seconds() == queued)
            return off_cpu - queued;
    }
}

#define TIMED(statement)                                                                           \
    do {                                                                                           \
        double timed_before = blocked_seconds();                                                   \
        statement;                                                                                 \
        blocked_at[__LINE__] += blocked_seconds() - timed_before;                                  \
    } while (0)

static inline void print_blocked(void)
{
    for (int line = 0; line < MOST_LINES; line++)
        if (blocked_at[line] != 0)
            printf("blocked %d %.6f\n", line, blocked_at[line]);
    fflush(stdout);
}

#endif
