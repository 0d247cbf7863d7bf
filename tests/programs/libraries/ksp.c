/* Conjugate gradients with PETSc, where rank 0 has nine tenths of the rows. */
#include <petscksp.h>

enum { SIDE = 300, ROWS = SIDE * SIDE, ITERATIONS = 200 };

static void fill(Mat matrix)
{
    PetscInt first, end;
    MatGetOwnershipRange(matrix, &first, &end);
    for (PetscInt row = first; row < end; row++) {
        MatSetValue(matrix, row, row, 4, INSERT_VALUES);
        if (row >= SIDE)
            MatSetValue(matrix, row, row - SIDE, -1, INSERT_VALUES);
        if (row < ROWS - SIDE)
            MatSetValue(matrix, row, row + SIDE, -1, INSERT_VALUES);
        if (row % SIDE > 0)
            MatSetValue(matrix, row, row - 1, -1, INSERT_VALUES);
        if (row % SIDE < SIDE - 1)
            MatSetValue(matrix, row, row + 1, -1, INSERT_VALUES);
    }
    MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char **argv)
{
    int rank;
    Mat matrix;
    Vec solution, right_side;
    KSP solver;
    PetscInitialize(&argc, &argv, NULL, NULL);
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    PetscInt rows = rank ? ROWS / 10 : ROWS - ROWS / 10;
    MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, ROWS, ROWS, 5, NULL, 2, NULL, &matrix);
    fill(matrix);
    MatCreateVecs(matrix, &solution, &right_side);
    VecSet(right_side, 1);
    KSPCreate(PETSC_COMM_WORLD, &solver);
    KSPSetOperators(solver, matrix, matrix);
    KSPSetType(solver, KSPCG);
    KSPSetTolerances(solver, 1e-30, 1e-50, 1e30, ITERATIONS);
    KSPSolve(solver, right_side, solution); /* @solve */
    PetscFinalize();
}
