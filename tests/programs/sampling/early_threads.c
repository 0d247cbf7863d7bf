/* Two threads have every signal blocked before the first parallel region starts the profiler: one
 * is in sigwait(), and one is not yet. Neither may then find a signal that the program did not
 * send.
 */
#include "tests/programs/sampling/burn.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sigset_t all;
static pthread_barrier_t has_started;

static void *serve_signals(void *waits_at_once)
{
    int number;
    if (waits_at_once)
        sigwait(&all, &number);
    else
        pthread_barrier_wait(&has_started);
    BURN(0.03)
    if (sigtimedwait(&all, NULL, &(struct timespec){0}) != -1)
        exit(1);
    return NULL;
}

int main(void)
{
    pthread_t waiting, other;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_barrier_init(&has_started, NULL, 2);
    pthread_create(&waiting, NULL, serve_signals, &all);
    pthread_create(&other, NULL, serve_signals, NULL);
    usleep(50000);
#pragma omp parallel num_threads(1)
    BURN(0.01)
    pthread_barrier_wait(&has_started);
    pthread_kill(waiting, SIGUSR1);
    pthread_join(waiting, NULL);
    pthread_join(other, NULL);
    return 0;
}
