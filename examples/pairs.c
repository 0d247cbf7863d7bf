/* The energy of a row of charges, summed over every pair. docs/tutorial.md finds its flaw.
 *
 *     mpicc -O2 -g examples/pairs.c -o pairs -lm
 *     mpiprof run -- mpirun -np 2 ./pairs */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { CHARGES = 6000, STEPS = 20 };

static double position[CHARGES];

/* With each later charge, so that a pair counts once. The nearer ones screen the rest. */
static double energy_of(int i)
{
    double sum = 0;
    for (int j = i + 1; j < CHARGES; j++)
        sum += 1 / (fabs(position[j] - position[i]) + sum);
    return sum;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double energy = 0;
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < CHARGES; i++)
            position[i] = i + 0.25 * sin(i + step);
        energy = 0;
        for (int i = CHARGES * rank / ranks; i < CHARGES * (rank + 1) / ranks; i++)
            energy += energy_of(i);
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("The energy is %.1f\n", energy);
    MPI_Finalize();
    return 0;
}
