/* Each rank gets stuck in its own way. The argument lists the ways, one letter for each rank. */
#include "../mpi/check.h"

#include <pthread.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))

static volatile int converged;
static volatile double sink;

CALLED void comm_recv(int tag)
{
    double x;
    MPI_Recv(&x, 1, MPI_DOUBLE, 0, tag, WORLD, MPI_STATUS_IGNORE); /* @receive */
    sink = x;
}

/* A long call from the line that later hangs, by another caller. */
CALLED void warm_up(int rank, int ranks)
{
    if (rank > 0)
        comm_recv(1);
    else
        usleep(100000);
    for (int other = 1; rank == 0 && other < ranks; other++)
        MPI_Send(&(double){0}, 1, MPI_DOUBLE, other, 1, WORLD);
    sink++;
}

CALLED void exchange_halo(void)
{
    comm_recv(2); /* @halo */
    sink++;
}

CALLED void migrate_particles(void)
{
    comm_recv(2); /* @migrate */
    sink--;
}

CALLED void newton(void)
{
    while (!converged) { /* @newton */
        sink = sink / 3 + 1;
        sink = sink / 5 + 2;
    }
}

static inline __attribute__((always_inline)) void lock_twice(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex); /* @lock */
}

CALLED void write_log(void)
{
    lock_twice(); /* @log */
    sink++;
}

CALLED void await_launch(void)
{
    sleep(100); /* @sleep */
    sink++;
}

CALLED void start(int *argc, char ***argv)
{
    MPI_Init(argc, argv); /* @init */
    sink++;
}

CALLED void finish(void)
{
    MPI_Finalize(); /* @finalize */
    sink++;
}

int main(int argc, char **argv)
{
    const char *ways = argv[1];
    const char *launched = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
    if (launched && ways[strtol(launched, NULL, 10)] == 'b')
        await_launch();
    start(&argc, &argv);
    int rank = world_rank(), ranks;
    MPI_Comm_size(WORLD, &ranks);
    warm_up(rank, ranks);
    if (ways[rank] == 'h')
        exchange_halo(); /* @main-halo */
    if (ways[rank] == 'm')
        migrate_particles();
    if (ways[rank] == 'n')
        newton();
    if (ways[rank] == 'l')
        write_log();
    if (ways[rank] == 'p')
        MPI_Pcontrol(0), newton();
    finish();
    return 0;
}
