#include "common/core/process/startup.h"

#include "common/base/launcher.h"
#include "common/base/run_log.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/ledger.h"
#include "common/core/process/late_start.h"
#include "common/core/process/this_process.h"
#include "common/core/thread.h"

static struct {
    pid_t thread;
    int64_t cpu_ns, queued_ns;
} at_init;

void startup_open(void)
{
    struct process_record *process = this_process.record;
    uint64_t since_mark_ns = clock_read_ns(CLOCK_MONOTONIC) - process->first_mark.monotonic_ns;
    uint64_t since_load_ns = late_start_since_load_ns();
    uint64_t age_ns = max_u64(late_start_process_age_ns(), max_u64(since_load_ns, since_mark_ns));
    process->startup.age_ns = age_ns - since_mark_ns;
    process->startup.loading_ns = age_ns - max_u64(since_load_ns, since_mark_ns);
    this_process.started_boot_ns = clock_read_ns(CLOCK_BOOTTIME) - age_ns;
}

static void note_states_so_far(struct startup_record *startup)
{
    struct thread *first = threads_first();
    while (first && first->next)
        first = first->next;
    if (!first)
        return;
    struct thread_record *record = first->record;
    uint64_t *ticks = startup->before_init_ticks;
    off_cpu_stop(&record->ledger);
    ledger_totals(&record->ledger, record->origin_ticks, clock_ticks(), ticks);
    if (first->alive && !clock_is_halted())
        off_cpu_start(&record->ledger, first->kernel);
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        ticks[state] = excess_u64(ticks[state], record->at_run_start_ticks[state]);
    for (int part = THREAD_BLOCKED; state_is_off_cpu(part); part++)
        ticks[THREAD_USEFUL] = excess_u64(ticks[THREAD_USEFUL], ticks[part]);
}

void startup_enter_init(void)
{
    struct startup_record *startup = &this_process.record->startup;
    uint64_t launched_boot_ns = launcher_started_this_process() ? run_log_launched_boot_ns() : 0;
    /* The process's start is known only to a hundredth of a second, so it may seem the earlier. */
    if (launched_boot_ns && launched_boot_ns < this_process.started_boot_ns + NS_PER_S / 100)
        startup->launch_ns = max_u64(excess_u64(this_process.started_boot_ns, launched_boot_ns), 1);
    note_states_so_far(startup);
    at_init.thread = this_thread_id();
    at_init.queued_ns = scheduler_queued_ns(at_init.thread);
    at_init.cpu_ns = scheduler_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    startup->init_began_ticks = clock_real_ticks();
}

/* The ledger has all of this time as MPI, so the kernel is asked. */
void startup_leave_init(void)
{
    struct startup_record *startup = &this_process.record->startup;
    if (this_process.destination.spawned)
        startup->launch_ns = 0;
    int64_t cpu_ns = scheduler_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t queued_ns = scheduler_queued_ns(at_init.thread);
    if (at_init.thread != this_thread_id() || cpu_ns == UNKNOWN || at_init.cpu_ns == UNKNOWN)
        return;
    uint64_t *ticks = startup->in_init_ticks, left_ticks = this_process.record->init_ticks;
    ticks[THREAD_MPI] = min_u64(clock_ns_to_ticks((uint64_t)(cpu_ns - at_init.cpu_ns)), left_ticks);
    left_ticks -= ticks[THREAD_MPI];
    if (queued_ns == UNKNOWN || at_init.queued_ns == UNKNOWN) {
        ticks[THREAD_UNKNOWN] = left_ticks;
        return;
    }
    ticks[THREAD_CPU_WAIT] =
        min_u64(clock_ns_to_ticks((uint64_t)(queued_ns - at_init.queued_ns)), left_ticks);
    ticks[THREAD_BLOCKED] = left_ticks - ticks[THREAD_CPU_WAIT];
}
