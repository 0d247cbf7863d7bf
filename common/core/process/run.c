/* Who is to ask for the report, and where the measured time begins and ends. */
#include "common/base/launcher.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/process/gmon.h"
#include "common/core/process/lead_in.h"
#include "common/core/process/provisional.h"
#include "common/core/process/recovery.h"
#include "common/core/process/shared.h"
#include "common/core/source.h"
#include "common/core/thread.h"
#include "common/core/window/control_thread.h"
#include "common/core/window/window.h"
#include "common/sources/counters/counters.h"
#include "common/sources/heap/heap.h"
#include "common/sources/samples/sampler.h"

static void expect_report(void)
{
    provisional_cancel();
    recovery_expect_report(&process.destination);
}

struct transition {
    enum phase_event event;
    void (*action)(const void *argument);
    const void *argument;
};

static void take_transition(void *wanted)
{
    const struct transition *transition = wanted;
    struct window_hold hold;
    window_hold(&hold);
    if (phase_advance(transition->event))
        transition->action(transition->argument);
    window_release(&hold);
}

/* Calls `action` if the event changes the phase. No two actions overlap. */
static void on_event(enum phase_event event, void (*action)(const void *), const void *argument)
{
    if (phase_accepts(event))
        alternate_stack_run(take_transition, &(struct transition){event, action, argument});
}

static void become_standalone(const void *unused)
{
    (void)unused;
    process_watch_exit();
    destination_check(&process.destination);
    expect_report();
}

void process_report_at_exit(void)
{
    process_start();
    on_event(EVENT_WANTS_REPORT, become_standalone, NULL);
}

static void become_rank(const void *unused)
{
    (void)unused;
    int rank, ranks;
    if (launcher_rank(&rank, &ranks)) {
        process.record->ranks = process.destination.ranks = ranks;
        process.record->rank = rank;
    }
    expect_report();
}

void process_expect_mpi(void)
{
    process_start();
    on_event(EVENT_ENTERS_MPI_INIT, become_rank, NULL);
}

static uint64_t reach_boundary(uint64_t *real_ticks)
{
    *real_ticks = clock_real_ticks();
    uint64_t now_ticks = clock_less_halts(*real_ticks);
    void (*settle)(uint64_t) = process.settle;
    if (settle)
        settle(now_ticks);
    return now_ticks;
}

static void begin_run(const void *argument)
{
    const struct mpi_start *start = argument;
    struct process_record *record = process.record;
    record->rank = start->rank;
    record->ranks = start->ranks;
    record->init_ticks = start->init_ticks;
    text_copy(record->mpi_library, sizeof record->mpi_library, start->library);
    source_note("mpi", SOURCE_MEASURED, NULL);
    gmon_name_for_rank(start->rank, start->ranks);

    process.destination.ranks = start->ranks;
    process.destination.spawned = start->spawned;
    if (start->rank == 0)
        destination_check(&process.destination);
    expect_report();

    control_thread_begin_run();
    record->last_mark = clock_mark_now();
    record->run_start_ticks = reach_boundary(&record->real_start_ticks);
    threads_begin_run(record->run_start_ticks, false);
    sampler_begin_run();
    counters_begin_run();
}

void process_begin_run(const struct mpi_start *start)
{
    on_event(EVENT_LEAVES_MPI_INIT, begin_run, start);
}

static void end_run(const void *unused)
{
    (void)unused;
    if (phase_now() == PHASE_ENDED_STANDALONE)
        lead_in_note_gap(process.record);
    sampler_stop();
    counters_stop();
    process.record->run_end_ticks = reach_boundary(&process.record->real_end_ticks);
    threads_end_run(process.record->run_end_ticks);
    process.record->run_is_closed = true;
    heap_stop();
    control_thread_wake();
    process.record->peak_rss_bytes = usage_peak_rss_bytes();
}

void process_end_run(void)
{
    on_event(EVENT_END, end_run, NULL);
}

void process_on_run_boundary(void (*settle)(uint64_t now_ticks))
{
    process.settle = settle;
}
