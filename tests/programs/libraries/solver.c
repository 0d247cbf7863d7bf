/* A library whose work is in a static function, and which uses MPI, OpenMP, files and sleep. */
#include "tests/programs/libraries/solver.h"
#include "tests/programs/sampling/burn.h"

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

static OWN_FRAME void sweep(double seconds)
{
    BURN(seconds) /* @sweep */
}

/* It ends in a jump, and so leaves no frame. */
void solver_load(double seconds)
{
    sweep(seconds);
}

static OWN_FRAME void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* @barrier */
    STAY_ON_STACK();
}

void solver_step(double seconds)
{
    sweep(seconds);
    meet();
    STAY_ON_STACK();
}

void solver_for_each_thread(void (*kernel)(int thread))
{
#pragma omp parallel num_threads(2)
    {
        kernel(omp_get_thread_num());
        STAY_ON_STACK();
    }
    STAY_ON_STACK();
}

void solver_save(int file)
{
    static char block[1 << 20];
    for (int turn = 0; turn < 500 && pwrite(file, block, sizeof block, 0) > 0; turn++) {
    }
}

void solver_pause(unsigned microseconds)
{
    usleep(microseconds);
    STAY_ON_STACK();
}
