/* Uses files before MPI's init, through MPI-IO, while stopped, and in a named region. Each rank
 * prints the seconds of its syncs and of its buffered writes, by its own clock. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "include/mpiprof.h"

static char data[1 << 16];

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void write_file(const char *name, size_t bytes)
{
    int file = open(name, O_WRONLY | O_CREAT, 0600);
    if (write(file, data, bytes) < 0 || close(file) != 0) /* @write */
        abort();
}

static double checkpoint_s(const char *name)
{
    int file = creat(name, 0600);
    double start_s = now_s();
    do
        if (pwrite(file, data, sizeof data, 0) < 0 || fsync(file) != 0) /* @sync */
            abort();
    while (now_s() < start_s + 0.2);
    return now_s() - start_s;
}

static double print_s(const char *name)
{
    FILE *stream = fopen(name, "w");
    double start_s = now_s();
    for (int step = 0; step < 450000; step++)
        fprintf(stream, "%.17g %.17g %.17g\n", step / 7.0, step / 3.0, step / 9.0); /* @print */
    double spent_s = now_s() - start_s;
    fclose(stream);
    return spent_s;
}

int main(int count, char **words)
{
    int input = open(words[0], O_RDONLY), rank;
    if (read(input, data, 1000) != 1000) /* @input */
        abort();
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char name[32];
    snprintf(name, sizeof name, "rank-%d", rank);
    if (count > 1) {
        write_file("discarded", 1);
        mpiprof_reset();
        double sync_s = checkpoint_s(name);
        printf("%d %f %f\n", rank, sync_s, print_s(name));
        return MPI_Finalize();
    }
    write_file(name, 10);
    mpiprof_region_begin("output");
    write_file("shared", 100);
    mpiprof_region_end("output");

    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "by-mpi", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 500, data, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    mpiprof_stop();
    write_file("stopped", 1);
    int late = creat("opened-while-stopped", 0600);
    mpiprof_start();
    if (write(late, data, 3) != 3)
        abort();
    return MPI_Finalize();
}
