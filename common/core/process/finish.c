/* After the run: taking the profile, writing the report, and removing the state file. */
#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/topology.h"
#include "common/core/output/deliver.h"
#include "common/core/process/recovery.h"
#include "common/core/process/shared.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/coverage/coverage.h"

#include <dlfcn.h>
#include <errno.h>

static void place_threads(void)
{
    const char *problem = "hwloc cannot read this machine";
    topology_place_function *place = plugin_load_apart(TOPOLOGY_PLUGIN, TOPOLOGY_SYMBOL, &problem);
    if (place && place(process.record, threads_first()))
        source_note("topology", SOURCE_MEASURED, NULL);
    else
        source_note("topology", SOURCE_UNAVAILABLE, problem);
}

static void take_profile(void *argument)
{
    struct profile *profile = argument;
    struct process_record *record = process.record;
    bool uses_mpi = phase_is_of_rank(phase_now());
    if (uses_mpi)
        record->finalize_ticks = clock_real_ticks() - record->real_end_ticks;
    text_copy(record->end, sizeof record->end, uses_mpi ? "finalize" : "exit");
    place_threads();
    record->last_mark = clock_mark_now();
    coverage_take(profile, record->rank);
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
    delivery->written = deliver_report(delivery->profile, &process.destination);
}

bool process_write_report(struct profile *profile)
{
    struct delivery delivery = {profile, false};
    alternate_stack_run(deliver, &delivery);
    return delivery.written;
}

void process_finish(bool reported)
{
    int program_errno = errno;
    if (phase_has_ended(phase_now())) {
        recovery_close(reported);
        if (reported)
            state_file_remove();
    }
    errno = program_errno;
}

/* As when only libompprof.so is loaded. MPI_Initialized is the same in every ABI, and may be called
 * at any time. */
static void note_unseen_mpi(void)
{
    int (*ask)(int *) = dlsym(RTLD_DEFAULT, "PMPI_Initialized"), has_started = 0;
    if (ask && ask(&has_started) == 0 && has_started)
        source_note("mpi", SOURCE_UNAVAILABLE,
                    "the program started MPI where the profiler could not see it, as under "
                    "OMP_TOOL_LIBRARIES alone, so this is one rank, and its MPI time counts as "
                    "useful work");
}

static void report_without_mpi(void *unused)
{
    (void)unused;
    struct profile profile;
    profile_init(&profile);
    process_end_run();
    note_unseen_mpi();
    process_take_profile(&profile);
    process_finish(process_write_report(&profile));
    profile_release(&profile);
}

void process_report_without_mpi(void)
{
    alternate_stack_run(report_without_mpi, NULL);
}
