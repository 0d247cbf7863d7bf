/* Two loops reach the same sites of PETSc. Rank 0 has nine tenths of the rows, and the second
 * loop's vector becomes 16 times as long for its last steps. */
#include "tests/programs/timeline/marks.h"

#include <petscvec.h>

static Vec vector_of(PetscInt rows, int rank)
{
    Vec vector;
    VecCreateMPI(PETSC_COMM_WORLD, rank ? rows / 10 : rows - rows / 10, rows, &vector);
    VecSet(vector, 1);
    return vector;
}

int main(int argc, char **argv)
{
    enum { ROWS = 200000 };
    int rank;
    PetscScalar sum;
    PetscInitialize(&argc, &argv, NULL, NULL);
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    Vec small = vector_of(ROWS, rank), large = vector_of(16 * ROWS, rank);
    for (int step = 0; step < 1500; step++)
        VecSum(small, &sum); /* @first */
    if (rank == 0)
        mark("second");
    for (int step = 0; step < 1700; step++)
        VecSum(step < 1500 ? small : large, &sum); /* @second */
    PetscFinalize();
}
