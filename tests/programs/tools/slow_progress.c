/* Preloaded into an MPICH rank, this holds up each turn of its network layer, as a loaded machine
 * may. Messages that were sent some time apart then arrive in one turn. */
#include <dlfcn.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*progress)(void *);
    if (!progress)
        progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    usleep(20 * 1000);
    unsigned events = 0;
    for (unsigned more; (more = progress(worker)) > 0;)
        events += more;
    return events;
}
