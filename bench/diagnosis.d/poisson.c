/* Conjugate gradients with PETSc on 2 ranks. Rank 0 has -percent of the rows. */
#include <petscksp.h>

enum { SIDE = 400, ROWS = SIDE * SIDE, ITERATIONS = 400 };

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
    PetscInt percent = 50;
    Mat matrix;
    Vec solution, right_side;
    KSP solver;
    PetscInitialize(&argc, &argv, NULL, NULL);
    PetscOptionsGetInt(NULL, NULL, "-percent", &percent, NULL);
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    PetscInt rows = ROWS / 100 * (rank ? 100 - percent : percent);
    MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, ROWS, ROWS, 5, NULL, 2, NULL, &matrix);
    fill(matrix);
    MatCreateVecs(matrix, &solution, &right_side);
    VecSet(right_side, 1);
    KSPCreate(PETSC_COMM_WORLD, &solver);
    KSPSetOperators(solver, matrix, matrix);
    KSPSetType(solver, KSPCG);
    KSPSetTolerances(solver, 1e-30, 1e-50, 1e30, ITERATIONS);
    KSPSetFromOptions(solver);
    KSPSolve(solver, right_side, solution); /* @solve */
    PetscFinalize();
}
