/* Makes and closes descriptors while other threads start, compute and nap, which has the profiler
 * read /proc and open perf events. Prints how often one did not get the lowest free number. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static atomic_int is_done;

static void *work_and_nap(void *unused)
{
    for (int step = 0; step < 100; step++) {
        for (volatile int term = 0; term < 100000; term++)
            ;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return unused;
}

static void *start_workers(void *unused)
{
    for (int worker = 0; worker < 12; worker++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_and_nap, NULL);
        pthread_join(thread, NULL);
    }
    is_done = 1;
    return unused;
}

/* Each returns the number that it got. */
static int closed(int descriptor)
{
    close(descriptor);
    return descriptor;
}

static int by_fopen(void)
{
    FILE *stream = fopen("/dev/null", "r");
    int descriptor = fileno(stream);
    fclose(stream);
    return descriptor;
}

static int by_pipe(void)
{
    int ends[2];
    return pipe(ends) == 0 && closed(ends[1]) ? closed(ends[0]) : -1;
}

int main(void)
{
    int lowest = closed(dup(STDOUT_FILENO));
    pthread_t starter;
    pthread_create(&starter, NULL, start_workers, NULL);
    long rounds = 0, others = 0;
    for (; !is_done; rounds++) {
        others += closed(open("/dev/null", O_RDONLY)) != lowest;
        others += closed(dup(STDOUT_FILENO)) != lowest;
        others += closed(fcntl(STDOUT_FILENO, F_DUPFD, 0)) != lowest;
        others += closed(socket(AF_UNIX, SOCK_STREAM, 0)) != lowest;
        others += by_fopen() != lowest;
        others += by_pipe() != lowest;
    }
    pthread_join(starter, NULL);
    printf("%ld %ld\n", rounds, others);
    return 0;
}
