/* Work whose samples all fall on the line that asks for it. */
#ifndef MPIPROF_TESTS_SAMPLING_BURN_H
#define MPIPROF_TESTS_SAMPLING_BURN_H

#include <time.h>

static inline double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Uses so much CPU time, however loaded the machine is. */
#define BURN(seconds)                                                                              \
    for (double burn_end = cpu_seconds() + (seconds); cpu_seconds() < burn_end;)                   \
        for (volatile int burn_step = 0; burn_step < 500000; burn_step = burn_step + 1) {          \
        }

/* Keeps a function a frame of its own: not inlined, and with a last call that is no jump. */
#define OWN_FRAME __attribute__((noinline))
#define STAY_ON_STACK() __asm__ volatile("" ::: "memory")

#endif
