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

static inline void add_up(long terms)
{
    volatile long sum = 0;
    for (long term = 0; term < terms; term++)
        sum = sum + term;
}

static inline void spin_ms(long ms)
{
    for (long end_ns = now_ns() + ms * 1000000; now_ns() < end_ns;)
        add_up(2000);
}

/* The two differ, or the compiler would make them one. */
__attribute__((noinline, unused)) static void usual_work(long ms)
{
    spin_ms(ms);
    add_up(1);
}

__attribute__((noinline, unused)) static void extra_work(long ms)
{
    spin_ms(ms); /* @serial_part */
    add_up(2);
}

#endif
