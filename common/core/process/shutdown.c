#include "common/core/process/shutdown.h"

#include "common/base/launcher.h"
#include "common/core/alternate_stack.h"
#include "common/core/output/amend.h"
#include "common/core/output/deliver.h"
#include "common/core/process/this_process.h"

static struct rank_end end;
static bool supervisor_amends;

static bool reach(uint64_t earlier_boot_ns, uint64_t *boot_ns)
{
    bool is_next = earlier_boot_ns && !*boot_ns;
    if (is_next)
        *boot_ns = clock_read_ns(CLOCK_BOOTTIME);
    return is_next;
}

void shutdown_begin_report(void)
{
    end.pid = this_process.record->pid;
    reach(this_process.started_boot_ns, &end.merged_boot_ns);
}

static void tell_supervisor(void *unused)
{
    (void)unused;
    if (supervisor_amends)
        run_log_note_end(this_process.record->rank, &end);
}

static void hand_over(void *unused)
{
    supervisor_amends = !this_process.destination.spawned && launcher_started_this_process() &&
                        run_log_has(RUN_IS_OF_LAUNCHER);
    if (supervisor_amends && deliver_latest()->stem[0])
        run_log_note_report(deliver_latest());
    tell_supervisor(unused);
}

void shutdown_end_report(void)
{
    if (reach(end.merged_boot_ns, &end.reported_boot_ns))
        alternate_stack_run(hand_over, NULL);
}

void shutdown_leave_finalize(void)
{
    if (reach(end.reported_boot_ns, &end.finalized_boot_ns))
        alternate_stack_run(tell_supervisor, NULL);
}

static bool read_own_end(int64_t rank, struct rank_end *found)
{
    *found = end;
    return rank == this_process.record->rank;
}

static void amend(void *unused)
{
    (void)unused;
    amend_report(deliver_latest(), &(struct command_end){this_process.started_boot_ns,
                                                         end.exited_boot_ns, false, read_own_end});
}

void shutdown_exit(void)
{
    if (reach(end.finalized_boot_ns, &end.exited_boot_ns))
        alternate_stack_run(supervisor_amends ? tell_supervisor : amend, NULL);
}
