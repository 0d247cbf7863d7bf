/* The time of a timed MPI call, from one site or from thousands, and of a clock read. Prints the
 * nanoseconds of each, and the size of the state file at the end. Its arguments are the case and
 * the seconds to run for. */
#include "read_clock.h"

#include <glob.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TEN(code) code code code code code code code code code code

enum { CALLS_PER_ROUND = 3000, READS = 1000000 };

static void call_at_one_site(void)
{
    for (int call = 0; call < CALLS_PER_ROUND; call++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void call_at_many_sites(void)
{
    TEN(TEN(
        TEN(MPI_Barrier(MPI_COMM_SELF); MPI_Barrier(MPI_COMM_SELF); MPI_Barrier(MPI_COMM_SELF);)))
}

static void call_from_threads(void)
{
#pragma omp parallel num_threads(256)
    MPI_Wtime();
}

static long state_file_bytes(void)
{
    glob_t found;
    struct stat status;
    return glob("state/*.state", 0, NULL, &found) == 0 && stat(found.gl_pathv[0], &status) == 0
               ? status.st_size
               : 0;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    void (*round)(void) = strcmp(argv[1], "one") == 0    ? call_at_one_site
                          : strcmp(argv[1], "many") == 0 ? call_at_many_sites
                                                         : call_from_threads;
    round();
    double start_s = MPI_Wtime(), end_s = start_s + strtod(argv[2], NULL), now_s;
    long rounds = 0;
    for (; (now_s = MPI_Wtime()) < end_s; rounds++)
        round();
    printf("call %.3f\n", (now_s - start_s) * 1e9 / (double)(rounds * CALLS_PER_ROUND));
    for (int read = 0; read < READS; read++)
        READ_CLOCK();
    printf("clock %.3f\nfile %ld\n", (MPI_Wtime() - now_s) * 1e9 / READS, state_file_bytes());
    return MPI_Finalize();
}
