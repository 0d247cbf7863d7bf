/* What a page shows over time, or why it shows nothing. */
#include "report/analysis/time/stretch.h"
#include "report/html/parts.h"
#include "report/html/scope.h"
#include "report/render/values.h"

#include <string.h>

static struct scope scope_of(const struct analysis *analysis)
{
    const struct analysis *run = analysis_of_run(analysis);
    const struct timeline *timeline = &run->timeline;
    struct scope scope = {run,
                          html_selection(analysis),
                          0,
                          timeline->bin_count,
                          timeline->ranks,
                          timeline->rank_count,
                          .edges = {.count = 0}};
    if (analysis->stretch.run) {
        scope.first_bin = timeline_edge_near(timeline, analysis->stretch.span.from_ns);
        scope.end_bin = timeline_edge_near(timeline, analysis->stretch.span.to_ns);
    }
    for (size_t index = 0; index < timeline->rank_count; index++)
        if (timeline->ranks[index].summary->row->rank == scope.selection.rank) {
            scope.ranks = &timeline->ranks[index];
            scope.rank_count = 1;
        }
    return scope;
}

static json_t *phase_value(const void *item)
{
    const struct phase *phase = item;
    return OBJECT({"label", value_text(phase_names[phase->kind].label)},
                  {"from_s", value_seconds(phase->span.from_ns)},
                  {"to_s", value_seconds(phase->span.to_ns)});
}

static json_t *remarks_value(const struct scope *scope)
{
    const struct analysis *run = scope->run;
    bool clocks_differ = false;
    FOR_EACH_ROW (timeline_clock_row, clock, run->profile, ROWS_TIMELINE_CLOCKS)
        clocks_differ |= clock->uncertainty_ns == UNKNOWN && scope->rank_count > 1;
    json_t *remarks = json_array();
    if (strcmp(run->job.row->end, END_INCOMPLETE) == 0 && scope->end_bin == run->timeline.bin_count)
        remarks = value_append(
            remarks,
            value_text("The job had not finished. Each row ends at its last sign of life."));
    if (clocks_differ)
        remarks = value_append(remarks, value_text("The ranks' clocks were not all compared, so "
                                                   "rows may be shifted against each other."));
    return remarks;
}

/* Then the report's remarks on its sources say why. */
static bool is_noted_as_absent(const struct profile *profile)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, TIMELINE_SOURCE) == 0 && strcmp(source->status, "measured") != 0)
            return true;
    return false;
}

static json_t *no_timeline(const struct analysis *analysis, const char *why, size_t numbers)
{
    return OBJECT({"timeline", json_null()}, {"why_no_timeline", value_text(why)},
                  {"breakdowns", html_breakdowns(analysis, NULL, numbers)});
}

json_t *html_timeline(const struct analysis *analysis, size_t lanes_bytes, size_t numbers)
{
    struct scope scope = scope_of(analysis);
    struct chosen_stretch stretch;
    char problem[256];
    if (!stretch_choose(&stretch, scope.run, (struct span){0, INT64_MAX}, problem, sizeof problem))
        return no_timeline(analysis, is_noted_as_absent(scope.run->profile) ? NULL : problem,
                           numbers);
    if (scope.selection.thread > 0)
        return no_timeline(analysis, "a rank's threads other than 0 are kept by time only as a sum",
                           numbers);
    scope.edges = scope_edges(&scope, analysis_of_job(analysis)->findings);
    const struct phases *phases = &scope.run->phases;
    json_t *timeline =
        OBJECT({"phases", ARRAY(phases->items, phases->count, phase_value)},
               {"remarks", remarks_value(&scope)}, {NULL, html_lanes(&scope, lanes_bytes)},
               {NULL, html_stretches(&scope)});
    return OBJECT({"timeline", timeline}, {"why_no_timeline", json_null()},
                  {"breakdowns", html_breakdowns(analysis, &scope, numbers)});
}
