/* Where the measured time begins and ends. */
#include "common/core/process/run.h"

#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control_thread.h"
#include "common/core/process.h"
#include "common/core/process/gmon.h"
#include "common/core/process/recovery.h"
#include "common/core/process/run_command.h"
#include "common/core/process/snapshots.h"
#include "common/core/process/startup.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/thread.h"

void run_expect_report(bool knows_job)
{
    run_command_cancel_report();
    recovery_expect_report(knows_job);
}

struct transition {
    enum phase_event event;
    void (*action)(const void *argument);
    const void *argument;
};

static void take_transition(void *wanted)
{
    const struct transition *transition = wanted;
    struct control_lock lock;
    control_lock(&lock);
    if (phase_advance(transition->event))
        transition->action(transition->argument);
    control_unlock(&lock);
}

void run_on_event(enum phase_event event, void (*action)(const void *), const void *argument)
{
    if (phase_accepts(event))
        alternate_stack_run(take_transition, &(struct transition){event, action, argument});
}

static uint64_t reach_boundary(uint64_t *real_ticks)
{
    *real_ticks = clock_real_ticks();
    uint64_t now_ticks = clock_less_halts(*real_ticks);
    CALL_SOURCES(update_ledgers, (now_ticks));
    return now_ticks;
}

static void begin_run(const void *argument)
{
    const struct mpi_start *start = argument;
    struct process_record *record = this_process.record;
    record->rank = start->rank;
    record->ranks = start->ranks;
    record->init_ticks = start->init_ticks;
    text_copy(record->mpi_library, sizeof record->mpi_library, start->library);
    gmon_name_for_rank(start->rank, start->ranks);

    this_process.destination.ranks = start->ranks;
    this_process.destination.spawned = start->spawned;
    startup_leave_init();
    if (start->rank == 0)
        destination_check(&this_process.destination);
    run_expect_report(true);
    snapshots_tell(NEWS_RUN_BEGAN);

    control_thread_begin_run();
    record->last_mark = clock_mark_now();
    record->run_start_ticks = reach_boundary(&record->real_start_ticks);
    threads_begin_run(record->run_start_ticks);
    CALL_SOURCES(begin_run, ());
}

void process_begin_run(const struct mpi_start *start)
{
    run_on_event(EVENT_LEAVES_MPI_INIT, begin_run, start);
}

static void end_run(const void *unused)
{
    (void)unused;
    CALL_SOURCES(end_run, ());
    this_process.record->run_end_ticks = reach_boundary(&this_process.record->real_end_ticks);
    threads_end_run(this_process.record->run_end_ticks);
    this_process.record->run_is_closed = true;
    control_thread_wake();
    this_process.record->peak_rss_bytes = usage_peak_rss_bytes();
}

void process_end_run(void)
{
    run_on_event(EVENT_END, end_run, NULL);
}
