/* A worker spends 0.3 s on one line and 0.1 s on another, while a helper and the main thread sleep.
 */
#include "tests/programs/sampling/burn.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void *work(void *unused)
{
    BURN(0.3) // @three
    BURN(0.1) // @one
    return unused;
}

static void *help(void *unused)
{
    for (int round = 0; round < 30; round++)
        usleep(10000);
    return unused;
}

int main(void)
{
    /* As many runtimes do for their workers. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);

    pthread_t worker, helper;
    pthread_create(&helper, NULL, help, NULL);
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    pthread_join(helper, NULL);
    return 0;
}
