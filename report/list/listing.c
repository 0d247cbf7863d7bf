#include "report/list/listing.h"

#include "common/profile/registry.h"
#include "report/base/figures.h"
#include "report/base/phrases.h"
#include "report/findings/findings.h"
#include "report/list/summarise.h"

#include <errno.h>
#include <stdlib.h>

void listing_init(struct listing *listing, const char *folder)
{
    *listing = (struct listing){.folder = folder};
    profile_init(&listing->texts);
}

const char *listing_keep(struct listing *listing, const char *text)
{
    const char *kept = text ? string_pool_intern(&listing->texts.strings, text) : NULL;
    listing->arena.out_of_memory |= text && !kept;
    return kept;
}

void listing_add_job(struct listing *listing, struct listed_job job)
{
    if (row_intern_texts(&summary_schema, &job.summary, &listing->texts.strings))
        ARENA_APPEND(&listing->arena, listing->jobs, listing->job_count, job);
    else
        listing->arena.out_of_memory = true;
}

void listing_refuse(struct listing *listing, struct listed_file file, enum refusal refusal,
                    const char *reason)
{
    struct refused_file refused = {file, refusal, listing_keep(listing, reason)};
    ARENA_APPEND(&listing->arena, listing->refused, listing->refused_count, refused);
}

void listing_refuse_unreadable(struct listing *listing, struct listed_file file)
{
    listing_refuse(listing, file, FILE_UNREADABLE,
                   phrase_format("it cannot be read (%s)", strerror(errno)).text);
}

void listing_add_profile(struct listing *listing, struct listed_job job,
                         const struct profile *profile)
{
    struct analysis analysis;
    if (!analysis_build_with_findings(&analysis, profile)) {
        listing_refuse(listing, job.file, FILE_UNREADABLE, "it does not fit in memory");
        return;
    }
    job.summary = summary_of(&analysis);
    listing_add_job(listing, job);
    analysis_release(&analysis);
}

/* What follows a space says how complete the report is. */
static int launch_order(const char *a, const char *b)
{
    size_t length = a && b ? strcspn(a, " ") : 0;
    return length && length == strcspn(b, " ") ? strncmp(a, b, length) : name_order(a, b);
}

/* A user's files cannot hide another's. */
static int job_order(const struct listed_job *a, const struct listed_job *b)
{
    int order = name_order(a->file.user, b->file.user);
    return order ? order : launch_order(a->summary.launch, b->summary.launch);
}

/* Snapshots stay if their writer was killed, or if a report of them lacks ranks. */
static bool may_be_superseded(const struct listed_job *job)
{
    return job->version == UNKNOWN || strcmp(job->summary.end, END_INCOMPLETE) == 0;
}

static int best_of_each_job_first(const void *left, const void *right)
{
    const struct listed_job *a = left, *b = right;
    int order = job_order(a, b);
    order = order ? order : may_be_superseded(a) - may_be_superseded(b);
    order = order ? order : figure_order(a->summary.missing_ranks, b->summary.missing_ranks);
    order = order ? order : figure_order(b->summary.wall_ns, a->summary.wall_ns);
    order = order ? order : figure_order(b->version, a->version);
    return order ? order : name_order(a->file.path, b->file.path);
}

/* A launcher may give a later job the same name. Ranks start within minutes of each other. */
static bool is_superseded(const struct listed_job *job, const struct listed_job *better,
                          size_t count)
{
    enum { LONGEST_START_S = 600 };
    if (!job->summary.launch || !may_be_superseded(job))
        return false;
    while (count-- > 0 && job_order(&better[count], job) == 0)
        if (figure_size((wide_int)better[count].summary.started_unix_s -
                        job->summary.started_unix_s) <= LONGEST_START_S)
            return true;
    return false;
}

static void drop_superseded(struct listing *listing)
{
    struct listed_job *jobs = listing->jobs;
    qsort(jobs, listing->job_count, sizeof *jobs, best_of_each_job_first);
    size_t kept = 0;
    for (size_t index = 0; index < listing->job_count; index++)
        if (is_superseded(&jobs[index], jobs, kept))
            listing_refuse(listing, jobs[index].file, FILE_SUPERSEDED,
                           "it is of a job that is listed from another file");
        else
            jobs[kept++] = jobs[index];
    listing->job_count = kept;
}

static int by_loss(const void *left, const void *right)
{
    const struct listed_job *a = left, *b = right;
    int order = figure_order(b->summary.lost_ns, a->summary.lost_ns);
    return order ? order : name_order(a->file.path, b->file.path);
}

/* In a shared folder most are other users' profiles, which would hide the rest. */
static int unreadable_last(const void *left, const void *right)
{
    const struct refused_file *a = left, *b = right;
    int order = (a->refusal == FILE_UNREADABLE) - (b->refusal == FILE_UNREADABLE);
    order = order ? order : figure_order(a->refusal, b->refusal);
    return order ? order : name_order(a->file.path, b->file.path);
}

bool listing_sort(struct listing *listing)
{
    if (listing->job_count > 0) {
        drop_superseded(listing);
        qsort(listing->jobs, listing->job_count, sizeof *listing->jobs, by_loss);
    }
    if (listing->refused_count > 0)
        qsort(listing->refused, listing->refused_count, sizeof *listing->refused, unreadable_last);
    for (size_t index = 0; index < listing->job_count; index++)
        listing->jobs[index].position = (int64_t)index + 1;
    return !listing->arena.out_of_memory;
}

void listing_release(struct listing *listing)
{
    profile_release(&listing->texts);
    arena_release(&listing->arena);
}
