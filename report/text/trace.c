/* Says what a trace holds, and what was dropped from it. */
#include "common/sources/trace/rows.h"
#include "report/base/rank_list.h"
#include "report/text/sections.h"
#include "report/trace/trace_analysis.h"

struct trace_summary {
    struct trace_row sum;
    struct rank_list ranks; /* that dropped anything */
    bool has_folded_losses;
};

static void add_losses(struct trace_summary *summary, const struct trace_row *file)
{
    struct trace_row *sum = &summary->sum;
    if (sum->dropped_to_ns == UNKNOWN || file->dropped_from_ns < sum->dropped_from_ns)
        sum->dropped_from_ns = file->dropped_from_ns;
    if (file->dropped_to_ns > sum->dropped_to_ns)
        sum->dropped_to_ns = file->dropped_to_ns;
    sum->dropped_events = numbers_sum(sum->dropped_events, file->dropped_events);
    sum->dropped_samples = numbers_sum(sum->dropped_samples, file->dropped_samples);
    sum->problem = sum->problem ? sum->problem : file->problem;
    if (file->rank == OTHER_RANKS)
        summary->has_folded_losses = true;
    else
        rank_list_add(&summary->ranks, file->rank);
}

static struct trace_summary summarize(const struct profile *profile)
{
    struct trace_summary summary = {.sum.dropped_to_ns = UNKNOWN};
    FOR_EACH_ROW (trace_row, file, profile, ROWS_TRACES) {
        summary.sum.limit_bytes = file->limit_bytes;
        summary.sum.bytes = numbers_sum(summary.sum.bytes, file->bytes);
        summary.sum.events = numbers_sum(summary.sum.events, file->events);
        if (file->dropped_to_ns != UNKNOWN)
            add_losses(&summary, file);
    }
    return summary;
}

bool text_trace_has_losses(const struct analysis *analysis)
{
    return summarize(analysis->profile).sum.dropped_to_ns != UNKNOWN;
}

void text_trace_losses(struct page *page, const struct analysis *analysis)
{
    struct trace_summary summary = summarize(analysis->profile);
    const struct trace_row *sum = &summary.sum;
    if (sum->dropped_to_ns == UNKNOWN)
        return;
    struct phrase cause =
        sum->problem
            ? phrase_format("could not be written in full (%s)", phrase_text(sum->problem).text)
            : phrase_format("reached its limit of %s", phrase_bytes(sum->limit_bytes).text);
    struct phrase lost = sum->dropped_events ? phrase_count_of(sum->dropped_events, "event")
                                             : phrase_count_of(sum->dropped_samples, "sample");
    page_paragraph(page, "Note: ",
                   "the trace %s, and dropped %s of %s%s%s, between %s and %s. The profile is "
                   "whole. %s",
                   cause.text, lost.text,
                   summary.ranks.count ? rank_list_phrase(&summary.ranks).text : "",
                   summary.ranks.count && summary.has_folded_losses ? ", and of " : "",
                   summary.has_folded_losses ? "folded ranks" : "",
                   phrase_time(sum->dropped_from_ns).text, phrase_time(sum->dropped_to_ns).text,
                   sum->problem ? "For all events, give --output a place with more room."
                                : "For all events, raise --trace-limit.");
}

void text_trace_size(struct page *page, const struct analysis *analysis)
{
    struct trace_row sum = summarize(analysis->profile).sum;
    if (analysis->profile->sets[ROWS_TRACES].count)
        page_paragraph(page, "- ",
                       "The trace has %s in %s, in the .trace folder beside the profile.",
                       phrase_count_of(sum.events, "event").text, phrase_bytes(sum.bytes).text);
    /* A rank does not read the other ranks' events. */
    if (!analysis->traced_run && traced_run_is_possible(analysis->profile)) {
        page_paragraph(page, "- ", "For exact waiting times and the critical path:");
        page_report_command(page, "");
    }
}
