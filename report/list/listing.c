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
    if (listing->job_count > 0)
        qsort(listing->jobs, listing->job_count, sizeof *listing->jobs, by_loss);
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
