#include "cli/unfinished.h"

#include "cli/states/recovered.h"
#include "common/base/message.h"
#include "common/base/settings.h"
#include "common/base/text.h"
#include "common/core/output/deliver.h"
#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"
#include "report/symbols/locate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_better_than_saved(const struct found_job *job, const struct profile *saved)
{
    const struct job_row *row = saved->sets[ROWS_JOB].rows;
    struct destination destination;
    struct prefix prefix;
    if (!saved->sets[ROWS_JOB].count || !job_destination(job, &destination))
        return true;
    destination_prefix(&destination, 0, &prefix);
    if (row->launch && prefix.launch[0] && text_starts_with(row->launch, prefix.launch))
        return strcmp(row->end, END_INCOMPLETE) == 0 &&
               (job->running || (int64_t)job->count > profile_rank_count(saved));
    return job->states->started_unix_s + (job->running > 0) > row->started_unix_s;
}

static enum unfinished_outcome take_so_far(const struct found_job *job, struct profile *profile)
{
    struct recovered recovered;
    bool is_read = recovered_read(&recovered, job);
    profile_release(profile);
    *profile = recovered.profile;
    if (is_read)
        symbols_locate(profile);
    return is_read ? UNFINISHED_TAKEN : UNFINISHED_UNUSABLE;
}

static enum unfinished_outcome take_job(const struct found_job *job, const char *name,
                                        struct profile *profile, char path[PATH_MAX])
{
    if (job->running || job->unknown) {
        message_print("the job of %s %s, and this is its profile so far.", name,
                      job->running ? "is still running" : "may still be running");
        text_copy(path, PATH_MAX, name);
        return take_so_far(job, profile);
    }
    /* The report itself follows. */
    setenv(setting_table[SETTING_SUMMARY].variable, "off", true);
    settings_load_quietly(environ);
    struct destination destination;
    if (job_destination(job, &destination) && destination_is_log(&destination)) {
        /* A profile in the log folder gets a random name, which is only printed. */
        enum unfinished_outcome outcome = take_so_far(job, profile);
        text_copy(path, PATH_MAX, name);
        recovered_report(job, NULL);
        return outcome;
    }
    if (!recovered_report(job, NULL))
        return UNFINISHED_UNUSABLE;
    path[0] = '\0';
    text_append(path, PATH_MAX, "%s.json", deliver_latest()->stem);
    message_print("the job of %s ended without a report. Its profile is now in %s.", name, path);
    return UNFINISHED_SAVED;
}

enum unfinished_outcome unfinished_take(const struct state_scan *scan, const char *name,
                                        struct profile *profile, char path[PATH_MAX])
{
    if (scan->job_count == 0 || !is_better_than_saved(scan->jobs, profile))
        return UNFINISHED_NONE;
    if (scan->job_count > 1)
        message_print("this is the latest of %zu unfinished jobs. `mpiprof status %s` lists them.",
                      scan->job_count, name);
    return take_job(scan->jobs, name, profile, path);
}
