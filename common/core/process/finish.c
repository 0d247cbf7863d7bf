/* After the run: taking the profile, writing the report, and removing the state file. */
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/topology.h"
#include "common/core/output/deliver.h"
#include "common/core/process.h"
#include "common/core/process/recovery.h"
#include "common/core/process/shutdown.h"
#include "common/core/process/snapshots.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"

#include <errno.h>

static void place_threads(void)
{
    const char *problem = "hwloc cannot read this machine";
    topology_place_function *place =
        plugin_load_isolated(TOPOLOGY_PLUGIN, TOPOLOGY_SYMBOL, &problem);
    if (place && place(this_process.record, threads_first()))
        source_note("topology", SOURCE_MEASURED, NULL);
    else
        source_note("topology", SOURCE_UNAVAILABLE, problem);
}

static void take_profile(void *argument)
{
    struct profile *profile = argument;
    struct process_record *record = this_process.record;
    bool uses_mpi = phase_is_of_rank(phase_now());
    if (uses_mpi) {
        record->finalize_ticks = clock_real_ticks() - record->real_end_ticks;
        shutdown_begin_report();
    }
    text_copy(record->end, sizeof record->end, uses_mpi ? "finalize" : "exit");
    place_threads();
    record->last_mark = clock_mark_now();
    CALL_SOURCES(finish, (profile));
    if (!state_file_read(profile))
        profile->out_of_memory = true;
    profile_normalize(profile);
}

void process_take_profile(struct profile *profile)
{
    if (phase_has_ended(phase_now()))
        alternate_stack_run(take_profile, profile);
}

struct delivery {
    struct profile *profile;
    bool written;
};

static void deliver(void *argument)
{
    struct delivery *delivery = argument;
    delivery->written = deliver_report(delivery->profile, &this_process.destination);
}

bool process_write_report(struct profile *profile)
{
    struct delivery delivery = {profile, false};
    alternate_stack_run(deliver, &delivery);
    return delivery.written;
}

const char *process_report_stem(void)
{
    return deliver_latest()->stem;
}

static void save_beside(void *stem)
{
    CALL_SOURCES(save_beside, (stem));
}

void process_save_beside(const char *stem)
{
    alternate_stack_run(save_beside, (void *)stem);
}

static void remove_state(void *unused)
{
    (void)unused;
    CALL_SOURCES(discard, ());
    state_file_remove();
}

static void release_snapshots(void *unused)
{
    (void)unused;
    snapshots_tell(NEWS_REPORTED);
}

static void finish(bool is_answered, bool keeps_state_file)
{
    int program_errno = errno;
    if (phase_has_ended(phase_now())) {
        recovery_close(is_answered);
        if (!keeps_state_file)
            alternate_stack_run(remove_state, NULL);
        shutdown_end_report();
    }
    errno = program_errno;
}

void process_finish(bool reported)
{
    if (reported && phase_has_ended(phase_now()) && snapshots_are_taken())
        alternate_stack_run(release_snapshots, NULL);
    /* Nobody has been told that there is anything to recover. */
    finish(reported, !reported && !destination_is_log(&this_process.destination));
}

void process_finish_early(bool keeps_state_file)
{
    finish(true, keeps_state_file);
}

void process_leave_finalize(void)
{
    if (phase_now() == PHASE_ENDED_MPI)
        shutdown_leave_finalize();
}
