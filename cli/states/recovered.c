#include "cli/states/recovered.h"

#include "cli/progress.h"
#include "cli/snapshots/folder.h"
#include "common/base/message.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/output/deliver.h"
#include "common/core/output/notice.h"
#include "common/core/output/writer_pipe.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/selective.h"
#include "common/profile/writer.h"
#include "common/sources/trace/saving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A report on more ranks than this is folded, unless --detail-ranks is higher. It is well above
 * that setting's default, since only ranks that are listed can be seen to wait for each other. */
enum { MOST_LISTED_RANKS = 2048 };

struct reading {
    struct recovered *recovered;
    const struct found_job *job;
    const char *unfinished_end; /* NULL if the job finished */
    bool has_any;
};

static bool add_state(struct reading *reading, const struct found_state *state,
                      struct profile *profile)
{
    struct recovered *recovered = reading->recovered;
    bool is_first = !reading->has_any;
    struct state_image image;
    const char *problem = state_load(state, MOST_STATE_BYTES, &image);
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
    if (state->status == PROCESS_STATUS_RUNNING && !state->packed)
        end_ticks = max_u64(end_ticks, clock_ticks());
    if (is_before_mpi)
        image.process->startup.init_began_ticks = end_ticks;
    const char *end = strcmp(image.process->end, "exit") == 0 ? "exit" : "finalize";
    struct row_set *ranks = &profile->sets[ROWS_RANKS];
    size_t rank_count = ranks->count;
    state_image_add_to(&image, end_ticks, reading->unfinished_end ? reading->unfinished_end : end,
                       profile);
    if (state->snapshot_gap_s && !image.process->run_is_closed && ranks->count > rank_count)
        ((struct rank_row *)ranks->rows)[rank_count].snapshot_gap_s = state->snapshot_gap_s;
    state_image_release(&image);
    return true;
}

static void read_rank(struct reading *reading, size_t index, struct profile *profile)
{
    const struct found_job *job = reading->job;
    struct found_state *state = &job->states[index];
    /* A running job may be writing to the terminal. */
    if (!job->running)
        progress_show("state file", index, job->count);
    if (state->path[0] && add_state(reading, state, profile))
        reading->has_any = true;
    else
        state->path[0] = '\0';
}

static struct profile read_rank_apart(struct reading *reading, size_t index)
{
    struct profile rank;
    profile_init(&rank);
    read_rank(reading, index, &rank);
    profile_normalize(&rank);
    return rank;
}

/* One pass finds the outliers, and another folds the rest. */
static void read_and_fold(struct reading *reading, uint64_t detail_ranks)
{
    struct profile *job = &reading->recovered->profile, places;
    struct outliers outliers = {0};
    profile_init(&places);
    for (size_t index = 0; index < reading->job->count; index++) {
        struct profile rank = read_rank_apart(reading, index);
        outliers_add(&outliers, &rank);
        profile_add_places(&places, &rank);
        profile_release(&rank);
    }
    const char *problem;
    const struct profile_writer *writer =
        plugin_load_isolated(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    if (writer)
        writer->locate(&places);
    profile_normalize(&places);
    struct listed_ranks listed = outliers_list(&outliers, detail_ranks);
    for (size_t index = 0; index < reading->job->count; index++) {
        struct profile rank = read_rank_apart(reading, index);
        profile_fold_unlisted(&rank, &listed, &places);
        profile_merge(job, &rank);
        profile_cap_names(job);
        profile_release(&rank);
    }
    job->out_of_memory |= places.out_of_memory;
    profile_release(&places);
}

static bool read_job(struct recovered *recovered, const struct found_job *job,
                     const char *unfinished_end)
{
    bool finished = (int64_t)job->count == job->states->ranks;
    for (size_t index = 0; index < job->count; index++)
        finished &= job->states[index].has_finished;
    struct reading reading = {recovered, job, finished ? NULL : unfinished_end, false};
    uint64_t detail_ranks = setting_number(SETTING_DETAIL_RANKS);
    clock_start();
    profile_init(&recovered->profile);
    if (job->count > max_u64(detail_ranks, MOST_LISTED_RANKS))
        read_and_fold(&reading, detail_ranks);
    else
        for (size_t index = 0; index < job->count; index++)
            read_rank(&reading, index, &recovered->profile);
    /* The trace goes with the last report. */
    if (job->running)
        recovered->profile.sets[ROWS_TRACES].count = 0;
    profile_normalize(&recovered->profile);
    progress_clear();
    return reading.has_any;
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
    if (state->is_ours && !state_load(state, MOST_STATE_BYTES, &image)) {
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
    return !state->has_file || unlink(state->path) == 0;
}

bool job_destination(const struct found_job *job, struct destination *destination)
{
    struct state_image image;
    if (state_load(job->states, MOST_STATE_BYTES, &image))
        return false;
    image.process->ranks = job->states->ranks;
    destination_restore(destination, &image);
    state_image_release(&image);
    return true;
}

/* It might otherwise write its last snapshot after the others have been removed. */
static void dismiss_writer(const struct found_job *job, struct destination *destination)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    for (const struct found_state *state = job->states; state < job->states + job->count; state++) {
        char pipe[PATH_MAX];
        text_copy(destination->host, sizeof destination->host, state->host);
        if (state->has_file && writer_pipe_path(destination, state->path, pipe)) {
            writer_pipe_send(pipe, NEWS_REPORTED, 0);
            unlink(pipe);
        }
    }
    surroundings_restore(&saved);
}

size_t job_remove_snapshots(const struct found_job *job)
{
    struct destination destination;
    char found[PATH_MAX];
    if (!job->states->is_ours || !job_destination(job, &destination))
        return 0;
    struct destination on_each_host = destination;
    dismiss_writer(job, &on_each_host);
    if (job->snapshot_folder)
        return snapshot_folder_remove(job->snapshot_folder);
    return snapshot_folder_find(&destination, found) ? snapshot_folder_remove(found) : 0;
}

void job_remove_files(const struct found_job *job)
{
    job_remove_snapshots(job);
    for (size_t index = 0; index < job->count; index++)
        state_remove(&job->states[index]);
}

static void remove_if_done_with(const struct found_job *job, bool has_trace)
{
    bool may_need_trace = false;
    long long missing = job->states->ranks;
    for (size_t index = 0; index < job->count; index++) {
        may_need_trace |= has_trace && state_is_silent(&job->states[index]);
        missing -= job->states[index].path[0] != '\0';
    }
    if (missing > 0)
        message_print("%lld of the job's %lld ranks left no usable state file or snapshot, so "
                      "the others' files are kept. `mpiprof clean` discards them.",
                      missing, (long long)job->states->ranks);
    else if (job->unknown)
        message_print("the state files are kept, as those from other hosts may still be in use. "
                      "`mpiprof clean --other-hosts` removes them.");
    else if (may_need_trace)
        message_print("the job's work files are kept, in case it is only suspended. `mpiprof clean "
                      "%s` removes them.",
                      job->snapshot_folder);
    else
        job_remove_files(job);
}

static void save_traces(const struct found_job *job, const char *stem)
{
    for (const struct found_state *state = job->states; state < job->states + job->count; state++) {
        struct state_image image;
        if (state_load(state, MOST_STATE_BYTES, &image))
            continue;
        if (state->is_before_mpi)
            image.process->rank = state->rank;
        trace_save(&image, stem,
                   state->is_ours && state->status == PROCESS_STATUS_ENDED &&
                       !state_is_silent(state));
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
    bool has_trace = recovered.profile.sets[ROWS_TRACES].count > 0;
    if (reported && has_trace)
        save_traces(job, deliver_latest()->stem);
    profile_release(&recovered.profile);
    if (reported && !job->running)
        remove_if_done_with(job, has_trace);
    return reported;
}
