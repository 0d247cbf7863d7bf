/* For the programs that each have one planted flaw and a fixed twin. flaws.csv lists them.
 *
 *     PROGRAM CASE flawed|fixed [STEPS] */
#ifndef MPIPROF_TESTS_FLAW_H
#define MPIPROF_TESTS_FLAW_H

#include "../openmp/planted.h"

#include <stdbool.h>

static bool flawed;
static int steps = 20;

static inline void read_arguments(int argc, char **argv)
{
    flawed = argc > 2 && strcmp(argv[2], "flawed") == 0;
    if (argc > 3)
        steps = (int)strtol(argv[3], NULL, 10);
}

#define EACH_STEP for (int step = 0; step < steps; step++)

/* A chain in registers, whose speed is the same in a short loop as in a long one. One through
 * memory is not, so a twin's work would differ. */
static inline void multiply(long terms)
{
    unsigned long sum = 1;
    for (long term = 0; term < terms; term++) {
        sum *= sum;
        __asm__ volatile("" : "+r"(sum));
    }
}

static inline long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* By CPU time, so that a thread which loses its core still does all the work that is planted. */
static inline void spin_ms(long ms)
{
    for (long end_ns = cpu_ns() + ms * 1000000; cpu_ns() < end_ns;)
        multiply(20000);
}

/* The two differ, or the compiler would make them one. */
__attribute__((noinline, unused)) static void usual_work(long ms)
{
    spin_ms(ms);
    multiply(1);
}

__attribute__((noinline, unused)) static void extra_work(long ms)
{
    spin_ms(ms); /* @serial_part */
    multiply(2);
}

#endif
