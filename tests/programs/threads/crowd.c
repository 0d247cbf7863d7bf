/* Starts as many threads as the argument says, each of which makes an MPI call and sleeps. Prints
 * what the process then holds, and how much memory one more thread's whole life touches: work that
 * grows with the number of threads shows there, however busy the machine is. */
#include "tests/programs/mpi/check.h"
#include "tests/programs/sleeps/refuse.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static sem_t started, never;

static void *call_mpi(void *sleeps)
{
    int rank;
    MPI_Comm_rank(WORLD, &rank);
    sem_post(&started);
    while (sleeps)
        sem_wait(&never);
    return NULL;
}

static pthread_t start_thread(void *sleeps)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    CHECK(pthread_create(&thread, &attributes, call_mpi, sleeps) == 0);
    sem_wait(&started);
    return thread;
}

static long count_mappings(void)
{
    FILE *file = fopen("/proc/self/maps", "r");
    CHECK(file);
    long lines = 0;
    for (int letter; (letter = fgetc(file)) != EOF;)
        lines += letter == '\n';
    fclose(file);
    return lines;
}

/* Not of files, whose pages other processes touch too. */
static long anonymous_kib_touched(void)
{
    FILE *file = fopen("/proc/self/smaps", "r");
    CHECK(file);
    long sum = 0;
    int is_anonymous = 0;
    for (char line[4096]; fgets(line, sizeof line, file);)
        if (line[strcspn(line, " :")] == ' ')
            is_anonymous = !strchr(line, '/');
        else if (is_anonymous && strncmp(line, "Referenced:", strlen("Referenced:")) == 0)
            sum += strtol(line + strlen("Referenced:"), NULL, 10);
    fclose(file);
    return sum;
}

static long kib_touched_by_a_thread(void)
{
    enum { FLUSHING_BYTES = 4 << 20 };
    FILE *file = fopen("/proc/self/clear_refs", "w");
    CHECK(file && fputs("1", file) >= 0 && fclose(file) == 0);
    /* A page that the TLB holds would not be marked again, and a large unmapping empties that. */
    munmap(mmap(NULL, FLUSHING_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
           FLUSHING_BYTES);
    pthread_join(start_thread(NULL), NULL);
    return anonymous_kib_touched();
}

int main(int argc, char **argv)
{
    int level;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    /* This ends the profiler's monitor, whose rounds would count among the pages touched. */
    refuse(CLOSE_RANGE);
    refuse(SYS_unshare);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    sem_init(&started, 0, 0);
    sem_init(&never, 0, 0);
    CHECK(argc == 2);
    pthread_join(start_thread(NULL), NULL);
    long mappings = count_mappings(), lowest_descriptor = dup(0);
    long alone_kib = kib_touched_by_a_thread();
    for (long count = strtol(argv[1], NULL, 10); count > 0; count--)
        start_thread(&never);
    pthread_join(start_thread(NULL), NULL);
    printf("more_kib %ld\n", kib_touched_by_a_thread() - alone_kib);
    printf("mappings %ld\n", count_mappings() - mappings);
    printf("descriptors %ld\n", dup(0) - lowest_descriptor - 1);
    int timers = 0;
    for (timer_t timer; timers < 100 && timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0;)
        timers++;
    printf("timers %d\n", timers);
    MPI_Finalize();
    return 0;
}
