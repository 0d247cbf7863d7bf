#include "libmpiprof/backend/stopped.h"

#include "common/core/site.h"
#include "common/core/source.h"
#include "libmpiprof/backend/call_context.h"
#include "libmpiprof/backend/requests.h"

enum { CALLS_PER_LOOK = 64 };

/* No function has this number. */
#define STOPPED_SITE_KEY site_key(UINT16_MAX, NULL)

static atomic_bool is_draining;

static void stop(void)
{
    calls_may_be_quick = false;
    is_draining = true;
    mpi_library.reroute(ROUTING_PROFILED, ROUTING_DRAINING);
}

static void start(void)
{
    is_draining = false;
    mpi_library.reroute(ROUTING_DRAINING, ROUTING_PROFILED);
    mpi_library.reroute(ROUTING_STOPPED, ROUTING_PROFILED);
}

void stopped_calls_expect(void)
{
    static const struct source hooks = {.stop = stop, .start = start};
    source_register(&hooks);
    if (profiling_is_stopped)
        stop();
}

struct mpi_site_record *stopped_call_site(struct thread *thread)
{
    struct mpi_site_record *site = site_find(thread, RECORD_MPI_SITE, STOPPED_SITE_KEY);
    if (!site)
        site = thread_add_record(thread, RECORD_MPI_SITE, STOPPED_SITE_KEY, sizeof *site);
    if (!site)
        return NULL;
    site->long_call_ticks = UINT64_MAX;
    /* The table may have no locks, so only a thread that is calling MPI can look at it. */
    if (is_draining && site->timing.calls % CALLS_PER_LOOK == 0 && !requests_any_active()) {
        is_draining = false;
        mpi_library.reroute(ROUTING_DRAINING, ROUTING_STOPPED);
    }
    return site;
}
