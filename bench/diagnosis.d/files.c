/* files MODE: in each step, rank 0 writes and syncs ("fsync"), all ranks do ("all"), rank 0 reads
 * many small files ("small"), or there is no I/O ("none"). */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "own_clock.h"

enum { STEPS = 100, STEP_WORK = 4000000, SYNCS = 8, TABLES = 2000 };

static volatile double sink;
static char buffer[1 << 16];

__attribute__((noinline)) static void compute(void)
{
    double sum = 0;
    for (long index = 0; index < STEP_WORK; index++)
        sum += 1.0 / ((double)index + 1.0);
    sink = sum;
}

__attribute__((noinline)) static void write_checkpoint(int rank)
{
    char name[64];
    snprintf(name, sizeof name, "checkpoint.%d", rank);
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (int part = 0; part < SYNCS; part++)
        if (write(file, buffer, sizeof buffer) < 0 || fsync(file) < 0)
            abort();
    close(file);
}

__attribute__((noinline)) static void read_tables(void)
{
    for (int table = 0; table < TABLES; table++) {
        char name[64];
        snprintf(name, sizeof name, "small/t%d", table);
        FILE *file = fopen(name, "r");
        if (!file || fread(buffer, 1, 200, file) == 0)
            abort();
        fclose(file);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const char *mode = argv[1];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < STEPS; step++) {
        TIMED(compute());
        if (strcmp(mode, "all") == 0 || (strcmp(mode, "fsync") == 0 && rank == 0))
            write_checkpoint(rank);
        if (strcmp(mode, "small") == 0 && rank == 0)
            read_tables();
        double value = 1;
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    print_own_clock();
    MPI_Finalize();
}
