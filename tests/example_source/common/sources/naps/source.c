#include "common/sources/naps/source.h"

#include "common/core/control/control.h"
#include "common/core/site.h"
#include "common/core/source.h"
#include "common/core/state_file.h"

static _Atomic uint64_t reset_ticks;

struct nap nap_begin(const void *return_address)
{
    /* Inside surroundings_hold(), the caller is the profiler. */
    struct thread *thread = surroundings_depth ? NULL : thread_attach(ROLE_APPLICATION);
    if (!thread)
        return (struct nap){0};
    uint64_t key = site_key(1, return_address);
    struct nap_record *record = site_find(thread, RECORD_NAP, key);
    if (!record)
        record = site_add(thread, RECORD_NAP, key, "usleep", sizeof *record);
    if (record && !profiling_is_stopped)
        record->calls++;
    return (struct nap){record, clock_ticks()};
}

/* The clock stands still during a stop, so only a reset needs care. */
void nap_end(struct nap nap)
{
    if (nap.record)
        nap.record->ticks += excess_u64(clock_ticks(), max_u64(nap.start_ticks, reset_ticks));
}

static void open_naps(void)
{
    reset_ticks = 0;
    source_note("naps", SOURCE_MEASURED, NULL);
}

static void reset_record(void *record)
{
    struct nap_record *nap = record;
    nap->calls = nap->ticks = 0;
}

static void reset(void)
{
    reset_ticks = clock_ticks();
    state_file_visit(RECORD_NAP, reset_record);
}

/* With MPI, the measured time begins anew at the end of its init. */
const struct source naps_source = {.open = open_naps, .begin_run = reset, .reset = reset};
