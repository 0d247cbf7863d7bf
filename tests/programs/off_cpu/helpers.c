/* The main thread works beside two helpers that have used MPI: one only sleeps, and one drives
 * MPI's progress. With an argument, a plain thread works while the main one waits for it. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static atomic_bool is_over;

static void *work(void *unused)
{
    for (struct timespec used = {0}; used.tv_nsec < 200000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void *only_sleep(void *unused)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    while (!is_over)
        usleep(20000);
    return unused;
}

static void *drive_progress(void *unused)
{
    for (int found; !is_over; usleep(20000))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return unused;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t threads[2];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (argc > 1) {
        pthread_create(&threads[0], NULL, work, NULL);
        pthread_join(threads[0], NULL);
        return MPI_Finalize();
    }
    pthread_create(&threads[0], NULL, only_sleep, NULL);
    pthread_create(&threads[1], NULL, drive_progress, NULL);
    work(NULL);
    is_over = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return MPI_Finalize();
}
