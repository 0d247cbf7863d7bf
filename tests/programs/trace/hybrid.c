/* Steps of OpenMP, messages and output on any number of ranks, and then MPI-IO. */
#include <mpi.h>
#include <mpiprof.h>
#include <stdio.h>

static volatile int sum;

static void run_team(int threads)
{
#pragma omp parallel num_threads(threads) /* @parallel */
    {
#pragma omp for schedule(dynamic)
        for (int index = 0; index < 6; index++)
            sum = index;
#pragma omp critical
        sum++;
#pragma omp single
        for (int index = 0; index < 3; index++) {
#pragma omp task
            sum = index;
        }
    }
}

static void exchange(int rank, int size)
{
    int in[2];
    MPI_Request requests[2];
    MPI_Irecv(in, 2, MPI_INT, (rank + size - 1) % size, 7, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 7, MPI_COMM_WORLD, &requests[1]); /* @send */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(&rank, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int level, rank, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    FILE *log = rank == 0 ? fopen("log", "w") : NULL;
    for (int step = 0; step < 6; step++) {
        mpiprof_region_begin("step");
        run_team(2 + step % 2);
        exchange(rank, size);
        if (log)
            fwrite("step\n", 1, 5, log);
        mpiprof_region_end("step");
    }
    if (log)
        fclose(log);

    MPI_File file;
    MPI_Request request;
    MPI_File_open(MPI_COMM_WORLD, "ranks", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof rank, &rank, 1, MPI_INT,
                          MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, rank * (MPI_Offset)sizeof rank, &level, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Finalize();
}
