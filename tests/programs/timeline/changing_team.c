/* OpenMP alone. In the last fifth of the steps, the last thread has far more to do. With an
 * argument, a reset and a stop come first. */
#include "tests/programs/timeline/marks.h"

#include <mpiprof.h>
#include <omp.h>

enum { STEPS = 100, FIRST_SLOW_STEP = 80 };

__attribute__((noinline)) static void refine(void)
{
    WORK(25); /* @refine */
}

__attribute__((noinline)) static void compute(void)
{
    WORK(2);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        refine();
        nap(100);
        mpiprof_reset();
        mpiprof_stop();
        nap(200);
        mpiprof_start();
    }
    for (int step = 0; step < STEPS; step++) {
        if (step == FIRST_SLOW_STEP)
            mark("change");
#pragma omp parallel /* @region */
        {
            compute();
            if (step >= FIRST_SLOW_STEP && omp_get_thread_num() == omp_get_num_threads() - 1)
                refine();
        }
    }
}
