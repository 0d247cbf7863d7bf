#include "libmpiprof/backend/merge/gather.h"

#include "common/base/launcher.h"
#include "common/base/plugin.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/process.h"
#include "common/core/state_file.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "common/profile/wire.h"
#include "common/profile/writer.h"
#include "common/sources/trace/saving.h"
#include "common/sources/trace/source.h"
#include "libmpiprof/backend/merge/backoff.h"
#include "libmpiprof/backend/merge/folder_roll.h"
#include "libmpiprof/backend/merge/tree.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* If the plug-in is missing, the writing of the report says so. */
static void call_locate(void *places)
{
    const char *problem;
    const struct profile_writer *writer =
        plugin_load_isolated(PROFILE_WRITER_PLUGIN, PROFILE_WRITER_SYMBOL, &problem);
    if (writer)
        writer->locate(places);
}

static void locate(struct profile *places)
{
    alternate_stack_run(call_locate, places);
}

/* Only the first rank knows which name the report got. */
static void save_traces(bool is_first, MPI_Comm comm)
{
    static int letters[PATH_MAX];
    static char stem[PATH_MAX];
    for (size_t index = 0; is_first && process_report_stem()[index]; index++)
        letters[index] = (unsigned char)process_report_stem()[index];
    maxima_with_backoff(letters, PATH_MAX, comm);
    for (size_t index = 0; index < PATH_MAX - 1; index++)
        stem[index] = (char)letters[index];
    process_save_beside(stem);
    /* A rank that went on and failed would have the others killed. */
    max_with_backoff(0, comm);
}

void gather_and_report(struct profile *profile, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL) {
        profile_release(profile);
        process_finish(false);
        return;
    }
    tree_merge_job(profile, setting_number(SETTING_DETAIL_RANKS), locate, comm);

    int rank = 0, size = 0;
    REAL(Comm_rank)(comm, &rank);
    REAL(Comm_size)(comm, &size);
    bool written = rank == 0 && process_write_report(profile);
    enum { IS_COMPLETE, HAS_TRACE };
    int news[] = {[IS_COMPLETE] = written && profile_rank_count(profile) == size,
                  [HAS_TRACE] = written && profile->sets[ROWS_TRACES].count};
    profile_release(profile);

    maxima_with_backoff(news, COUNT_OF(news), comm);
    if (news[HAS_TRACE])
        save_traces(rank == 0, comm);
    process_finish(news[IS_COMPLETE]);
}

/* What a rank leaves in the folder. */
struct part {
    char state_path[PATH_MAX]; /* "" if the rank removes that file itself */
    char trace_path[PATH_MAX]; /* "" if it has no trace */
    char profile[];
};

struct folder_merge {
    struct profile *job;
    int ranks;
    struct outliers outliers;
    struct listed_ranks listed;
    struct profile places;
};

static bool decode_part(struct profile *profile, const char *bytes, size_t count)
{
    profile_init(profile);
    bool is_decoded =
        count > sizeof(struct part) &&
        profile_decode(profile, bytes + sizeof(struct part), count - sizeof(struct part));
    profile_normalize(profile);
    return is_decoded;
}

static void survey_part(const char *bytes, size_t count, void *context)
{
    struct folder_merge *merge = context;
    struct profile part;
    merge->ranks++;
    if (decode_part(&part, bytes, count)) {
        outliers_add(&merge->outliers, &part);
        profile_add_places(&merge->places, &part);
    }
    profile_release(&part);
}

static void add_part(const char *bytes, size_t count, void *context)
{
    struct folder_merge *merge = context;
    struct profile part;
    if (decode_part(&part, bytes, count)) {
        profile_fold_unlisted(&part, &merge->listed, &merge->places);
        profile_merge(merge->job, &part);
        profile_cap_names(merge->job);
    }
    profile_release(&part);
}

/* NULL if the bytes are no part. */
static const struct part *part_in(const char *bytes, size_t count)
{
    const struct part *part = (const struct part *)bytes;
    return count >= sizeof *part && memchr(part->state_path, 0, PATH_MAX) &&
                   memchr(part->trace_path, 0, PATH_MAX)
               ? part
               : NULL;
}

static void save_trace_of_part(const char *bytes, size_t count, void *unused)
{
    (void)unused;
    const struct part *part = part_in(bytes, count);
    if (part && part->trace_path[0])
        trace_save_completed(part->trace_path, process_report_stem());
}

struct clearing {
    bool is_complete;
    const char *own_trace_path;
};

/* A trace's work file stays as long as its state does, for `mpiprof recover`. */
static void remove_files_of_part(const char *bytes, size_t count, void *context)
{
    const struct clearing *clearing = context;
    const struct part *part = part_in(bytes, count);
    if (!part || (!clearing->is_complete &&
                  (part->state_path[0] || strcmp(part->trace_path, clearing->own_trace_path) == 0)))
        return;
    if (part->trace_path[0])
        trace_remove_completed(part->trace_path);
    if (part->state_path[0])
        unlink(part->state_path);
}

/* Returns whether the report has every rank. */
static bool report_parts(struct profile *job)
{
    struct folder_merge merge = {.job = job};
    profile_init(job);
    profile_init(&merge.places);
    folder_roll_read_all(survey_part, &merge);
    merge.listed = outliers_list(&merge.outliers, setting_number(SETTING_DETAIL_RANKS));
    if (merge.listed.count > 0) {
        locate(&merge.places);
        profile_normalize(&merge.places);
        job->out_of_memory |= merge.places.out_of_memory;
    }
    folder_roll_read_all(add_part, &merge);
    profile_release(&merge.places);
    bool written = process_write_report(job);
    if (written && job->sets[ROWS_TRACES].count)
        folder_roll_read_all(save_trace_of_part, NULL);
    bool is_complete = written && profile_rank_count(job) == merge.ranks;
    profile_release(job);
    return is_complete;
}

/* With no memory it leaves nothing, so that the last rank still finds all there. */
static enum folder_answer leave_part(const struct profile *profile, const char *state_path,
                                     const char *trace_path)
{
    size_t bytes = 0;
    char *encoded = profile->out_of_memory ? NULL : profile_encode(profile, &bytes);
    struct part *part = encoded ? calloc(1, sizeof *part + bytes) : NULL;
    if (part) {
        text_copy(part->state_path, sizeof part->state_path, state_path);
        text_copy(part->trace_path, sizeof part->trace_path, trace_path);
        memcpy(part->profile, encoded, bytes);
    }
    free(encoded);
    enum folder_answer answer = folder_roll_leave(part, part ? sizeof *part + bytes : 0);
    free(part);
    return answer;
}

/* A state file must outlast its rank, in case the job dies. But the last rank can remove only those
 * of its own host. */
static void pass_through_folder(void *profile)
{
    bool keeps_state = launcher_has_one_host();
    const char *trace_path = trace_set_aside();
    enum folder_answer answer =
        leave_part(profile, keeps_state ? state_file_path() : "", trace_path);
    profile_release(profile);
    if (answer == FOLDER_AWAITS_OTHERS) {
        process_finish_early(keeps_state);
        return;
    }
    bool is_complete = answer == FOLDER_HAS_ALL && report_parts(profile);
    if (answer == FOLDER_HAS_ALL) {
        folder_roll_read_all(remove_files_of_part, &(struct clearing){is_complete, trace_path});
        folder_roll_remove_all();
    }
    process_finish(is_complete);
}

void gather_through_folder(struct profile *profile)
{
    alternate_stack_run(pass_through_folder, profile);
}
