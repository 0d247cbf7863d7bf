#include "libompprof/model/run.h"

#include "common/core/control/control_thread.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/code/tail_call.h"
#include "libompprof/model/mutex.h"
#include "libompprof/model/region.h"
#include "libompprof/model/window.h"
#include "libompprof/model/witness.h"

#include <dlfcn.h>

static _Atomic uint64_t runtime_lost_ns;

void run_lose_runtime(void)
{
    runtime_lost_ns = clock_read_ns(CLOCK_MONOTONIC);
}

/* A runtime also shuts down when the process exits, perhaps just before the report. */
static void note_lost_runtime(void)
{
    enum { MOST_EXIT_NS = NS_PER_S / 20 };
    if (runtime_lost_ns && clock_read_ns(CLOCK_MONOTONIC) - runtime_lost_ns > MOST_EXIT_NS)
        source_note("openmp", SOURCE_TRUNCATED,
                    "the program shut its OpenMP runtime down, and no later construct was seen");
}

static void restart_counts(struct recorder *other)
{
    other->record->at_run_start = other->record->totals;
    constructs_retire(other);
}

/* After exit() or MPI_Finalize inside a region. The thread may be running, and its MPI calls go on
 * writing its ledger, so its constructs are closed against a copy. */
static void close_open_constructs(struct recorder *other, uint64_t now_ticks)
{
    struct ledger *live = other->ledger;
    struct ledger copy = {.state = __atomic_load_n(&live->state, __ATOMIC_RELAXED),
                          .since_ticks = other->thread->origin_ticks};
    ledger_totals(live, other->thread->origin_ticks, now_ticks, copy.ticks);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        copy.since_ticks += copy.ticks[state];
    other->ledger = &copy;
    mutexes_finish(other, now_ticks);
    frames_pop_above(other, other->root, now_ticks);
    other->ledger = live;
}

static void settle(uint64_t now_ticks)
{
    bool run_goes_on = process_start();
    recorders_pause();
    for (struct recorder *other = recorders_first(); other; other = other->next) {
        if (other->busy || other->broken)
            continue;
        region_release_if_ended(other, now_ticks);
        if (run_goes_on)
            restart_counts(other);
        else
            close_open_constructs(other, now_ticks);
    }
    recorder_gate = run_goes_on ? GATE_OPEN : GATE_CLOSED;
    if (!run_goes_on)
        note_lost_runtime();
}

/* The next new thread takes over the recorder, so it must be left with no construct open. */
static void finish_thread(struct thread *thread)
{
    if (!thread->openmp)
        return;
    RECORD({
        uint64_t now_ticks = clock_ticks();
        region_leave_as_worker(self, now_ticks);
        frames_pop_above(self, self->root, now_ticks);
    });
}

static const struct source hooks = {
    .update_ledgers = settle,
    .stop = recorders_stop,
    .start = recorders_start,
    .reset = recorders_reset,
    .before_dump = recorders_before_dump,
    .thread_exit = finish_thread,
};

bool run_start(struct code_range runtime, const char *blind_spots)
{
    static atomic_bool started;
    if (!process_start())
        return false;
    bool is_first = !atomic_exchange(&started, true);
    tail_call_add_runtime(runtime);
    if (is_first)
        tail_call_add_runtime(range_around(dlvsym(RTLD_DEFAULT, "GOMP_parallel", "MPIPROF_1")));
    /* With two runtimes in a process, the one that shows less has the last word. */
    if (is_first || blind_spots)
        source_note("openmp", SOURCE_MEASURED, blind_spots);
    openmp_query = witness_describe;
    source_register(&hooks);
    process_report_at_exit();
    control_thread_start();
    return true;
}
