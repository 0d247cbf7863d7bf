/* One rank with many of one thing. The arguments are sites, threads, communicators or requests, and
 * how many. Each makes one barrier or one message. Prints the process's cost, the report included.
 * Compile it with -O0, which keeps the sites apart. */
#include "tests/programs/mpi/check.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define TEN(code) code code code code code code code code code code
#define FIVE_THOUSAND(code) TEN(TEN(TEN(code code code code code)))

static void use_sites(int count)
{
    FIVE_THOUSAND(if (count-- == 0) return; MPI_Barrier(WORLD);) /* @sites */
}

static pthread_barrier_t all_alive;

static void *take_turn(void *unused)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    MPI_Barrier(WORLD);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(&all_alive);
    return unused;
}

/* The main thread is one of them. */
static void use_threads(int count)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_barrier_init(&all_alive, NULL, count);
    for (int index = 1; index < count; index++)
        CHECK(pthread_create(&threads[index], NULL, take_turn, NULL) == 0);
    take_turn(NULL);
    for (int index = 1; index < count; index++)
        pthread_join(threads[index], NULL);
    free(threads);
}

static void use_communicators(int count)
{
    for (int index = 0; index < count; index++) {
        char name[32];
        snprintf(name, sizeof name, "part %d", index);
        MPI_Comm part;
        MPI_Comm_dup(WORLD, &part);
        MPI_Comm_set_name(part, name);
        MPI_Barrier(part);
    }
}

static void use_requests(int count)
{
    MPI_Request *requests = calloc(count, sizeof *requests);
    int *received = calloc(count, sizeof *received);
    for (int index = 0; index < count; index++)
        MPI_Irecv(&received[index], 1, MPI_INT, 0, 0, WORLD, &requests[index]);
    for (int index = 0; index < count; index++)
        MPI_Send(&index, 1, MPI_INT, 0, 0, WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(requests);
    free(received);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*use)(int count);
    } kinds[] = {{"sites", use_sites},
                 {"threads", use_threads},
                 {"communicators", use_communicators},
                 {"requests", use_requests}};
    int provided;
    CHECK(argc == 3);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    clock_t start = clock();
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        if (strcmp(argv[1], kinds[index].name) == 0)
            kinds[index].use((int)strtol(argv[2], NULL, 10));
    MPI_Finalize();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("cpu_ms %.2f\npeak_kib %ld\n", 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC,
           usage.ru_maxrss);
    return 0;
}
