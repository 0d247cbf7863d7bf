/* Profiles a solver's steady steps, and neither its set-up nor its warm-up. It needs no mpiprof to
 * build, as every MPI has MPI_Pcontrol.
 *
 *     mpicc -O2 -g examples/selective.c -o selective
 *     mpiprof run -o steady --paused -- mpirun -np 2 ./selective */
#include <mpi.h>

enum { STOP, START, RESET, DUMP };
enum { CELLS = 1000000, WARM_UP_STEPS = 10, STEPS = 50 };

static double cells[CELLS];

static void step(void)
{
    double sum = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        cells[cell] = (cells[cell] + cell) / (cells[cell] + 2);
        sum += cells[cell];
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    MPI_Bcast(cells, CELLS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int index = 0; index < WARM_UP_STEPS; index++)
        step();

    MPI_Pcontrol(START);
    for (int index = 0; index < STEPS; index++)
        step();
    MPI_Pcontrol(STOP);

    MPI_Finalize();
    return 0;
}
