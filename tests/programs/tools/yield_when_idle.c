/* Debian's MPICH never gives up its core while it waits, so that 4 ranks on 2 cores take minutes
 * for a second's work. Preloaded, this makes its network layer yield when it has nothing to do. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = progress(worker);
    if (!events)
        sched_yield();
    return events;
}
