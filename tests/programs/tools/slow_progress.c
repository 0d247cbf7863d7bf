/* Preloaded into an MPICH rank, this holds up its network layer, as a loaded machine may. Messages
 * that were sent some time apart then arrive in one turn, and it is late to close its connections.
 */
#include <dlfcn.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker);
void *ucp_disconnect_nb(void *endpoint);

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

void *ucp_disconnect_nb(void *endpoint)
{
    static void *(*disconnect)(void *);
    if (!disconnect) {
        disconnect = dlsym(RTLD_NEXT, "ucp_disconnect_nb");
        usleep(300 * 1000);
    }
    return disconnect(endpoint);
}
