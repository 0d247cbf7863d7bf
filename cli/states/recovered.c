#include "cli/states/recovered.h"

#include "cli/progress.h"
#include "common/base/message.h"
#include "common/core/output/deliver.h"
#include "common/core/output/notice.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/selective.h"
#include "common/sources/trace/saving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool add_state(struct recovered *recovered, const struct found_state *state, bool is_first,
                      bool job_finished, const char *unfinished_end)
{
    struct state_image image;
    const char *problem = state_load(state->path, MOST_STATE_BYTES, &image);
    if (problem) {
        message_print("cannot use %s: %s.", state->path, problem);
        return false;
    }
    /* It may have started MPI since the scan. */
    bool is_before_mpi = state->is_before_mpi && !image.process->startup.init_began_ticks;
    if (is_before_mpi) {
        image.process->rank = state->rank;
        image.process->ranks = state->ranks;
    }
    if (is_first)
        destination_restore(&recovered->destination, &image);
    /* Another user's file does not choose where this one writes. */
    if (is_first && !state->is_ours)
        destination_redirect(&recovered->destination, "");
    uint64_t end_ticks = state_image_seen_ticks(&image);
    if (state->status == PROCESS_STATUS_RUNNING)
        end_ticks = max_u64(end_ticks, clock_ticks());
    if (is_before_mpi)
        image.process->startup.init_began_ticks = end_ticks;
    const char *end = strcmp(image.process->end, "exit") == 0 ? "exit" : "finalize";
    state_image_add_to(&image, end_ticks, job_finished ? end : unfinished_end, &recovered->profile);
    state_image_release(&image);
    return true;
}

static bool read_job(struct recovered *recovered, const struct found_job *job,
                     const char *unfinished_end)
{
    bool any = false, finished = (int64_t)job->count == job->states->ranks;
    for (size_t index = 0; index < job->count; index++)
        finished &= job->states[index].has_finished;
    clock_start();
    profile_init(&recovered->profile);
    for (size_t index = 0; index < job->count; index++) {
        /* A running job may be writing to the terminal. */
        if (!job->running)
            progress_show("state file", index, job->count);
        if (add_state(recovered, &job->states[index], !any, finished, unfinished_end))
            any = true;
        else
            job->states[index].path[0] = '\0';
    }
    /* The trace goes with the last report. */
    if (job->running)
        recovered->profile.sets[ROWS_TRACES].count = 0;
    profile_normalize(&recovered->profile);
    progress_clear();
    return any;
}

bool recovered_read(struct recovered *recovered, const struct found_job *job)
{
    return read_job(recovered, job, END_INCOMPLETE);
}

bool recovered_dump(const struct found_job *job, int number)
{
    struct recovered recovered;
    bool written = read_job(&recovered, job, END_DUMP);
    recovered.destination.dump = number;
    written = written && deliver_report(&recovered.profile, &recovered.destination);
    profile_release(&recovered.profile);
    return written;
}

bool state_remove(const struct found_state *state)
{
    struct state_image image;
    if (state->is_ours && !state_load(state->path, MOST_STATE_BYTES, &image)) {
        struct destination destination;
        destination_restore(&destination, &image);
        if (state->rank == 0)
            notice_withdraw(&destination);
        trace_remove_work_file(&image);
        state_image_release(&image);
    }
    char marker[PATH_MAX];
    if (state->is_run_command && state_marker_path(state, marker))
        unlink(marker);
    return unlink(state->path) == 0;
}

static void remove_state_files(const struct found_job *job)
{
    if ((int64_t)job->count < job->states->ranks)
        message_print("some ranks have no state file here, so the others' are kept. For a report "
                      "of them all, copy the hosts' state files into one folder, and run `mpiprof "
                      "recover` on it. `mpiprof clean` discards them.");
    else if (job->unknown)
        message_print("the state files are kept, as those from other hosts may still be in use. "
                      "`mpiprof clean --other-hosts` removes them.");
    else
        for (size_t index = 0; index < job->count; index++)
            state_remove(&job->states[index]);
}

static void save_traces(const struct found_job *job, const char *stem)
{
    for (const struct found_state *state = job->states; state < job->states + job->count; state++) {
        struct state_image image;
        if (state_load(state->path, MOST_STATE_BYTES, &image))
            continue;
        if (state->is_before_mpi)
            image.process->rank = state->rank;
        trace_save(&image, stem, state->is_ours && state->status == PROCESS_STATUS_ENDED);
        state_image_release(&image);
    }
}

bool recovered_report(const struct found_job *job, const char *output)
{
    struct recovered recovered;
    bool reported = recovered_read(&recovered, job);
    if (reported) {
        if (output)
            destination_redirect(&recovered.destination, output);
        recovered.destination.is_early = job->running && !output;
        reported = deliver_report(&recovered.profile, &recovered.destination);
    }
    if (reported && recovered.profile.sets[ROWS_TRACES].count)
        save_traces(job, deliver_latest()->stem);
    profile_release(&recovered.profile);
    if (reported && !job->running)
        remove_state_files(job);
    return reported;
}
