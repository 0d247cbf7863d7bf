/* The time of a timed MPI call, from one site or from thousands, and of a clock read. Prints the
 * nanoseconds of each, and the bytes in use in the state file at the end. Its arguments are the
 * case and the seconds to run for.
 *
 * A machine's speed drifts by more than the timeline costs. But the timeline works only at the ends
 * of bins, so "spikes" is what rounds took beyond the median of their neighbours, for each call. */
#include "read_clock.h"

#include <glob.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TEN(code) code code code code code code code code code code

enum { CALLS_PER_ROUND = 3000, READS = 1000000, MOST_ROUNDS = 1 << 18, NEIGHBOURS = 2 };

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

/* The file grows ahead of its blocks, by an eighth. A block in use begins with its kind. */
static long state_bytes(void)
{
    glob_t found;
    FILE *file = glob("state/*.state", 0, NULL, &found) == 0 ? fopen(found.gl_pathv[0], "r") : NULL;
    unsigned block[1024];
    long bytes = 0;
    while (file && fread(block, sizeof block, 1, file) == 1)
        bytes += block[0] ? (long)sizeof block : 0;
    if (file)
        fclose(file);
    return bytes;
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sum_of_spikes(const double *round_ns, long rounds)
{
    double sum = 0, near[2 * NEIGHBOURS + 1];
    for (long round = NEIGHBOURS; round < rounds - NEIGHBOURS; round++) {
        memcpy(near, round_ns + round - NEIGHBOURS, sizeof near);
        qsort(near, 2 * NEIGHBOURS + 1, sizeof *near, ascending);
        sum += round_ns[round] - near[NEIGHBOURS];
    }
    return sum;
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    void (*round)(void) = strcmp(argv[1], "one") == 0    ? call_at_one_site
                          : strcmp(argv[1], "many") == 0 ? call_at_many_sites
                                                         : call_from_threads;
    round();
    static double round_ns[MOST_ROUNDS];
    double end_s = MPI_Wtime() + strtod(argv[2], NULL), start_ns = cpu_ns(), now_ns = start_ns;
    long rounds = 0;
    for (; rounds < MOST_ROUNDS && MPI_Wtime() < end_s; rounds++) {
        round();
        round_ns[rounds] = cpu_ns() - now_ns;
        now_ns += round_ns[rounds];
    }
    for (int read = 0; read < READS; read++)
        READ_CLOCK();
    double clock_ns = (cpu_ns() - now_ns) / READS, calls = (double)(rounds * CALLS_PER_ROUND);
    printf("call %.3f\nspikes %.3f\nclock %.3f\nfile %ld\n", (now_ns - start_ns) / calls,
           sum_of_spikes(round_ns, rounds) / calls, clock_ns, state_bytes());
    return MPI_Finalize();
}
