/* Rank 0 sleeps for each reason in turn, while any other rank waits in MPI. With an argument, it is
 * killed in one more sleep. */
#include "tests/programs/sleeps/timed.h"

#include <mpi.h>
#include <mpiprof.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* On a busy machine the monitor may wait 25 ms for a core, and then sees a sleep's end that late.
 */
enum { NAP_US = 400000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t locked;
static int ends[2];

static void require(int holds)
{
    if (!holds)
        abort();
}

static void *keep_waiting(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&locked);
    usleep(NAP_US);
    pthread_mutex_unlock(&mutex);
    usleep(NAP_US);
    close(ends[1]);
    return unused;
}

/* Its frame is larger than its prologue says, and holds stale return addresses. */
static OWN_FRAME void nap_with_array(size_t bytes)
{
    char *volatile array = __builtin_alloca(bytes);
    TIMED(require(poll(NULL, 0, NAP_US / 1000) == 0 && array)); // @poll
}

static OWN_FRAME void sleep_for_each_reason(void)
{
    pthread_t helper;
    char byte;
    pthread_barrier_init(&locked, NULL, 2);
    pthread_create(&helper, NULL, keep_waiting, NULL);
    pthread_barrier_wait(&locked);
    TIMED(pthread_mutex_lock(&mutex));            // @lock
    TIMED(require(read(ends[0], &byte, 1) == 0)); // @pipe
    pthread_join(helper, NULL);
    TIMED(require(system("exec sleep 0.4") == 0)); // @child
    nap_with_array(1000);
    mpiprof_region_begin("nap");
    TIMED(require(usleep(NAP_US) == 0)); // @sleep
    mpiprof_region_end("nap");
    mpiprof_stop();
    usleep(NAP_US / 4); // @stopped
    mpiprof_start();
}

int main(int count, char **words)
{
    int rank;
    /* Its end is seen only if no other table of descriptors has a copy. */
    require(pipe(ends) == 0);
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    usleep(NAP_US / 4); // @reset
    mpiprof_reset();
    if (rank == 0) {
        sleep_for_each_reason();
        print_blocked();
    }
    if (count > 1) {
        alarm(1);
        pause(); // @killed
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
