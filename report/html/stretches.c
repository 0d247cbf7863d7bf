/* A selected stretch runs from one of a few dozen edges to another. What is no sum is worked out
 * here for every pair, by the rules of --from and --to, so that the page's script needs none. */
#include "common/profile/registry.h"
#include "report/analysis/time/stretch.h"
#include "report/base/figures.h"
#include "report/findings/findings.h"
#include "report/html/scope.h"
#include "report/html/series.h"
#include "report/render/values.h"
#include "report/tables/cells.h"

#include <stdlib.h>

/* The work grows with the ranks, and with the square of this. */
static size_t most_steps(size_t ranks)
{
    return ranks <= 64 ? 60 : ranks <= 512 ? 30 : 15;
}

static void mark_edge(bool *is_edge, const struct timeline *timeline, wide_int ns)
{
    if (ns != UNKNOWN)
        is_edge[timeline_edge_near(timeline, (int64_t)ns)] = true;
}

struct edges scope_edges(const struct scope *scope, const struct findings *findings)
{
    const struct timeline *timeline = &scope->run->timeline;
    const struct phases *phases = &scope->run->phases;
    bool is_edge[MOST_BINS + 1] = {false};
    size_t step = 1;
    while (scope->end_bin - scope->first_bin > step * most_steps(timeline->rank_count))
        step *= 2;
    for (size_t bin = 0; bin < timeline->bin_count; bin++)
        is_edge[bin] = timeline_edge_ns(timeline, bin) / timeline->bin_ns % (int64_t)step == 0;
    for (size_t index = 0; index < phases->count; index++) {
        mark_edge(is_edge, timeline, phases->items[index].span.from_ns);
        mark_edge(is_edge, timeline, phases->items[index].span.to_ns);
    }
    for (size_t index = 0; index < findings->count; index++) {
        mark_edge(is_edge, timeline, findings->items[index].from_ns);
        mark_edge(is_edge, timeline, findings->items[index].to_ns);
    }
    /* The last bin may be so short that --to takes its start for the end. */
    is_edge[timeline->bin_count - 1] = false;
    is_edge[scope->first_bin] = is_edge[scope->end_bin] = true;
    struct edges edges = {.count = 0};
    for (size_t bin = scope->first_bin; bin <= scope->end_bin; bin++)
        if (is_edge[bin])
            edges.bins[edges.count++] = bin;
    return edges;
}

/* Seconds that --from and --to take for that edge. Rounding must not lose the last bin. */
static struct phrase phrase_edge(const struct timeline *timeline, size_t bin)
{
    int64_t ns = timeline_edge_ns(timeline, bin);
    struct phrase moment = phrase_moment(timeline, ns);
    return timeline_edge_near(timeline, (int64_t)(strtod(moment.text, NULL) * NS_PER_S)) == bin
               ? moment
               : phrase_moment(timeline, ns + timeline->bin_ns / 2);
}

static json_t *edge_value(const struct timeline *timeline, size_t bin)
{
    return OBJECT({"at_s", value_seconds(timeline_edge_ns(timeline, bin))},
                  {"text", value_text(phrase_edge(timeline, bin).text)});
}

/* When each coarse bin begins, and the last ends. */
static json_t *coarse_edges_value(const struct timeline *timeline)
{
    json_t *edges = json_array();
    for (int64_t ns = 0; ns < timeline->end_ns; ns += coarse_bin_ns(timeline))
        edges = value_append(edges, OBJECT({"at_s", value_seconds(ns)},
                                           {"text", value_text(phrase_moment(timeline, ns).text)}));
    return value_append(edges, edge_value(timeline, timeline->bin_count));
}

/* The series have a figure for each pair of edges, in the order 0-1, 0-2, 1-2, 0-3 and so on. */
struct pairs {
    const struct scope *scope;
    struct series factors[EFFICIENCY_FACTOR_COUNT]; /* in millionths */
    /* Of the coarse bins; unknown if the pair is the whole run, or has no time. */
    struct series first_bins, end_bins;
    struct arena arena;
};

static void add_pair(struct pairs *pairs, struct span span)
{
    char problem[256];
    struct chosen_stretch stretch;
    bool is_part =
        stretch_choose(&stretch, pairs->scope->run, span, problem, sizeof problem) && stretch.run;
    int64_t bin_ns = coarse_bin_ns(&pairs->scope->run->timeline);
    series_add(&pairs->first_bins, is_part ? stretch.places_span.from_ns / bin_ns : UNKNOWN);
    series_add(&pairs->end_bins, is_part ? (stretch.places_span.to_ns - 1) / bin_ns + 1 : UNKNOWN);
    struct efficiency efficiency =
        is_part ? stretch_efficiency(&stretch, &pairs->arena) : pairs->scope->run->efficiency;
    for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++) {
        double value = efficiency.factors[factor];
        series_add(&pairs->factors[factor], value < 0 ? UNKNOWN : figure_of(1e6 * value));
    }
}

/* By their fields in the JSON view. */
static json_t *factors_value(struct pairs *pairs)
{
    struct table_row row = {.count = 0};
    put_efficiency(&row, &pairs->scope->run->efficiency, false);
    struct field fields[EFFICIENCY_FACTOR_COUNT];
    for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
        fields[factor] =
            (struct field){row.cells[factor].field, series_close(&pairs->factors[factor])};
    return value_object(fields, COUNT_OF(fields));
}

json_t *html_stretches(const struct scope *scope)
{
    const struct timeline *timeline = &scope->run->timeline;
    const struct edges *edges = &scope->edges;
    struct pairs pairs = {scope, .first_bins = series_open(), .end_bins = series_open()};
    for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
        pairs.factors[factor] = series_open();
    json_t *all_edges = json_array();
    for (size_t end = 0; end < edges->count; end++) {
        all_edges = value_append(all_edges, edge_value(timeline, edges->bins[end]));
        for (size_t first = 0; first < end && !pairs.arena.out_of_memory; first++)
            add_pair(&pairs, span_of_bins(timeline, edges->bins[first], edges->bins[end]));
    }
    json_t *value = OBJECT({"edges", pairs.arena.out_of_memory ? NULL : json_incref(all_edges)},
                           {"coarse_edges", coarse_edges_value(timeline)},
                           {"efficiency", factors_value(&pairs)},
                           {"first_bins", series_close(&pairs.first_bins)},
                           {"end_bins", series_close(&pairs.end_bins)});
    json_decref(all_edges);
    arena_release(&pairs.arena);
    return value;
}
