/* Lets a program plant waits and measure them itself, since a busy machine stretches any sleep. It
 * prints each sum as `name seconds`. Nothing here is an OpenMP construct. */
#ifndef MPIPROF_TESTS_PLANTED_H
#define MPIPROF_TESTS_PLANTED_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline void add_ns(long *sum_ns, long ns)
{
    __atomic_add_fetch(sum_ns, ns, __ATOMIC_RELAXED);
}

/* Returns how long it took. */
static inline long sleep_ms(long ms)
{
    long start_ns = now_ns();
    struct timespec length = {ms / 1000, ms % 1000 * 1000000};
    nanosleep(&length, NULL);
    return now_ns() - start_ns;
}

static inline void print_ns(const char *name, long ns)
{
    printf("%s %.9f\n", name, (double)ns / 1e9);
}

static inline void wait_for(const int *flag)
{
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        sleep_ms(1);
}

static inline void raise_flag(int *flag)
{
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

/* In main: runs the function if the program's argument is its name. */
#define CASE(function)                                                                             \
    if (argc > 1 && strcmp(argv[1], #function) == 0)                                               \
    function()

#endif
