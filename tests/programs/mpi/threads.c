/* MPI_THREAD_MULTIPLE, on one rank. Threads run at once; then one completes what another posted;
 * then many short-lived threads each make one call. */
#include "check.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20000, SHORT_LIVED = 200 };

static pthread_barrier_t gate;
static MPI_Request posted;

/* Two sites with different sizes, so that bytes given to the wrong request would show. */
static void *exchange(void *number)
{
    int tag = *(int *)number, rank;
    char in[64], out[64] = {0};
    MPI_Request r[2];
    MPI_Status statuses[2];
    MPI_Comm_size(WORLD, &rank);
    pthread_barrier_wait(&gate);
    for (int round = 0; round < ROUNDS; round++) {
        if (tag % 2)
            /* expect 40000 0 280000 */
            MPI_Irecv(in, 64, MPI_BYTE, 0, tag, WORLD, &r[0]);
        else
            /* expect 40000 0 120000 */
            MPI_Irecv(in, 32, MPI_CHAR, MPI_ANY_SOURCE, tag, WORLD, &r[0]);
        /* expect 80000 400000 0 */
        MPI_Issend(out, tag % 2 ? 7 : 3, MPI_BYTE, 0, tag, WORLD, &r[1]);
        /* expect 80000 0 0 */
        MPI_Waitall(2, r, statuses);
        /* expect 80000 0 0 */
        MPI_Comm_rank(WORLD, &rank);
    }
    return NULL;
}

static void *complete_posted(void *unused)
{
    MPI_Send("hello", 5, MPI_BYTE, 0, 9, WORLD);
    /* expect 1 0 0 */
    MPI_Wait(&posted, MPI_STATUS_IGNORE);
    return unused;
}

static void *ask_the_time(void *unused)
{
    /* expect 200 0 0 */
    MPI_Wtime();
    return unused;
}

static void run_alone(void *(*body)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    int provided, tags[THREADS];
    char in[64];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    pthread_barrier_init(&gate, NULL, THREADS);
    for (int n = 0; n < THREADS; n++) {
        tags[n] = n;
        CHECK(pthread_create(&threads[n], NULL, exchange, &tags[n]) == 0);
    }
    for (int n = 0; n < THREADS; n++)
        pthread_join(threads[n], NULL);

    /* expect 1 0 5 */
    MPI_Irecv(in, 64, MPI_BYTE, 0, 9, WORLD, &posted);
    run_alone(complete_posted);
    for (int n = 0; n < SHORT_LIVED; n++)
        run_alone(ask_the_time);
    return MPI_Finalize();
}
