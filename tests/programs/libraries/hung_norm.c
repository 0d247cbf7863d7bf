/* Rank 0 waits inside PETSc for a norm, which rank 1 sleeps through. */
#include <petscvec.h>

static PetscReal norm;

__attribute__((noinline)) void residual(Vec vector)
{
    VecNorm(vector, NORM_2, &norm); /* @norm */
    norm++;
}

int main(int argc, char **argv)
{
    int rank;
    Vec vector;
    PetscInitialize(&argc, &argv, NULL, NULL);
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    VecCreateMPI(PETSC_COMM_WORLD, 10, PETSC_DETERMINE, &vector);
    VecSetRandom(vector, NULL);
    if (rank == 1)
        PetscSleep(100);
    residual(vector);
    return PetscFinalize();
}
