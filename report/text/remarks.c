/* What the profile lacks, and what else a reader needs in order to trust the figures. */
#include "common/base/text.h"
#include "report/base/rank_list.h"
#include "report/text/sections.h"
#include "report/text/timeline.h"

#include <string.h>

enum { FIRST_SCREEN_SOURCES = 2, LISTED_PROGRAMS = 8, SHORT_COMMAND_COLUMNS = 40 };

/* A job need not be told that it used no MPI, or no OpenMP. Where it has threads, those may be of a
 * runtime that could not be followed. */
static bool is_unused(const struct source_row *source, const struct job_summary *job)
{
    if (strcmp(source->name, "mpi") == 0)
        return strcmp(source->status, "off") == 0;
    return strcmp(source->name, "openmp") == 0 && source->reason &&
           text_starts_with(source->reason, "no OpenMP runtime") && job->working_threads.max <= 1;
}

static bool needs_remark(const struct source_row *source, const struct job_summary *job)
{
    return (source->reason || strcmp(source->status, "measured") != 0) && !is_unused(source, job);
}

static size_t count_source_remarks(const struct analysis *analysis)
{
    size_t count = 0;
    FOR_EACH_ROW (source_row, source, analysis->profile, ROWS_SOURCES)
        count += needs_remark(source, &analysis_of_run(analysis)->job);
    return count;
}

static void write_source(struct page *page, const char *lead, const struct source_row *source,
                         const struct job_summary *job)
{
    /* Symbols are looked up once, for every rank. */
    struct phrase scope = {""};
    if (source->ranks < job->present_ranks && strcmp(source->name, "symbols") != 0)
        scope = phrase_format(" on %s", phrase_count_of(source->ranks, "rank").text);
    if (source->reason && strcmp(source->status, "measured") == 0)
        page_paragraph(page, lead, "%s%s: %s.", source->name, scope.text, source->reason);
    else
        page_paragraph(page, lead, "%s %s%s%s%s.", source->name, source->status, scope.text,
                       source->reason ? ": " : "", source->reason ? source->reason : "");
}

/* Of the sources that need a remark, writes those from `first` up to `end`. */
static void write_sources(struct page *page, const char *lead, const struct analysis *analysis,
                          size_t first, size_t end)
{
    size_t position = 0;
    FOR_EACH_ROW (source_row, source, analysis->profile, ROWS_SOURCES) {
        if (!needs_remark(source, &analysis_of_run(analysis)->job))
            continue;
        if (position >= first && position < end)
            write_source(page, lead, source, &analysis->job);
        position++;
    }
}

static void write_missing_ranks(struct page *page, const struct job_summary *job)
{
    struct phrase list = rank_ranges_phrase(job->missing, job->missing_count);
    int64_t count = job->row->ranks - job->present_ranks;
    page_paragraph(page, "Note: ", "%s %s missing, and in no figure%s%s.",
                   phrase_count_of(count, "rank").text, count == 1 ? "is" : "are",
                   list.text[0] ? ": " : "", list.text);
}

void text_first_remarks(struct page *page, const struct analysis *analysis)
{
    size_t sources = count_source_remarks(analysis);
    bool any_missing = analysis->job.present_ranks < analysis->job.row->ranks;
    int64_t runs = job_runs(analysis->job.row);
    char unmatched[UNMATCHED_BYTES];
    bool any_unmatched = code_lists_describe_unmatched(&analysis->samples.code.owners.lists,
                                                       analysis->profile, unmatched);
    if (sources || any_missing || runs > 1 || analysis->job.time_overflows || any_unmatched ||
        text_trace_has_losses(analysis))
        fputc('\n', page->stream);
    if (any_unmatched)
        page_paragraph(page, "Note: ", "%s", unmatched);
    if (analysis->job.time_overflows)
        page_paragraph(page, "Note: ",
                       "this profile's sums of thread time were cut off when it was written. Its "
                       "totals, means "
                       "and shares are wrong; a listed rank's own figures (--rank) are right.");
    if (runs > 1)
        page_paragraph(page, "Note: ", "this is the sum of %s.", phrase_count_of(runs, "run").text);
    if (any_missing)
        write_missing_ranks(page, &analysis->job);
    text_trace_losses(page, analysis);
    write_sources(page, "Note: ", analysis, 0, FIRST_SCREEN_SOURCES);
    if (sources > FIRST_SCREEN_SOURCES)
        page_paragraph(page, "", "The report ends with %s on what was measured.",
                       phrase_count_of((int64_t)sources - FIRST_SCREEN_SOURCES, "more note").text);
}

static bool any_place_lacks_line(const struct analysis *analysis)
{
    bool lacking = false;
    for (size_t index = 0; index < analysis->sites.count; index++)
        lacking |= analysis->sites.items[index].key->place.module != NULL;
    for (size_t index = 0; index < analysis->constructs.count; index++)
        lacking |= analysis->constructs.items[index].key->place.module != NULL;
    return lacking;
}

static void write_programs(struct page *page, const struct job_summary *job)
{
    /* The header has a short command whole. */
    if (job->program_count == 1 && !page->options.all_rows && job->command &&
        strlen(job->command) <= SHORT_COMMAND_COLUMNS)
        return;
    size_t shown =
        page->options.all_rows ? job->program_count : min_u64(job->program_count, LISTED_PROGRAMS);
    for (size_t index = 0; index < shown; index++) {
        const struct program *program = &job->programs[index];
        page_paragraph(page, "- ", "%s, from rank %s, ran: %s",
                       phrase_count_of(program->ranks, "rank").text,
                       phrase_number(program->first_rank).text, program->command);
    }
    if (shown < job->program_count) {
        page_paragraph(page, "- ", "Left out: %s. To see every one:",
                       phrase_count_of((int64_t)(job->program_count - shown), "more program").text);
        page_command_for_all(page);
    }
}

void text_other_remarks(struct page *page, const struct analysis *analysis)
{
    const struct job_summary *job = &analysis->job;
    page_heading(page, "Notes");
    text_stretch_notes(page, analysis);
    write_sources(page, "- ", analysis, FIRST_SCREEN_SOURCES, SIZE_MAX);
    if (any_place_lacks_line(analysis))
        page_paragraph(page, "- ",
                       "A place given by its function or as module+offset has no line in the debug "
                       "information, most often because its code was stripped or compiled "
                       "without -g.");
    text_trace_size(page, analysis);
    write_programs(page, job);
    if (job->row->mpi_library)
        page_paragraph(page, "- ", "MPI library: %s", job->row->mpi_library);
    page_paragraph(page, "- ",
                   "Times, counts and bytes are summed over ranks and threads, and a "
                   "share is of all thread time. A figure that was not measured "
                   "reads \"" PHRASE_UNKNOWN "\".");
}
