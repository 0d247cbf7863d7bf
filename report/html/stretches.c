/* A selection runs from one of a few dozen edges to another. Its figures are worked out here for
 * every pair, by the rules of --from and --to, so that the page's script needs none of those. */
#include "common/profile/registry.h"
#include "report/analysis/time/stretch.h"
#include "report/base/figures.h"
#include "report/findings/findings.h"
#include "report/html/cost_tables.h"
#include "report/html/series.h"
#include "report/render/values.h"
#include "report/tables/cells.h"

#include <stdlib.h>

struct edges {
    size_t bins[MOST_BINS + 1];
    size_t count;
};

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

static struct edges edges_of(const struct scope *scope, const struct findings *findings)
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

/* With each state's nanoseconds since the edge before. */
static json_t *edge_value(const struct scope *scope, size_t first_bin, size_t bin)
{
    const struct timeline *timeline = &scope->run->timeline;
    struct timeline_bin sum = {0};
    for (size_t rank = 0; rank < scope->rank_count; rank++)
        for (size_t index = first_bin; index < bin; index++)
            timeline_bin_add(&sum, &scope->ranks[rank].bins[index]);
    json_t *states = json_array();
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        states = value_append(states, value_number(scope_state_ns(scope, &sum)[state]));
    return OBJECT({"at_s", value_seconds(timeline_edge_ns(timeline, bin))},
                  {"text", value_text(phrase_edge(timeline, bin).text)}, {"state_ns", states});
}

/* The series have a figure for each pair of edges, in the order 0-1, 0-2, 1-2, 0-3 and so on. */
struct pairs {
    const struct scope *scope;
    struct series factors[EFFICIENCY_FACTOR_COUNT]; /* in millionths */
    struct series places_index; /* unknown if the pair is the whole run, or has no time */
    json_t *places;             /* the tables of each span of coarse bins */
    struct catalogue spans;
    struct binned_costs costs;
    struct shared_values shared;
    struct arena arena;
};

struct listed_span {
    struct span span;
    wide_int index;
};

static wide_int index_of_places(struct pairs *pairs, struct span span)
{
    const struct timeline *timeline = &pairs->scope->run->timeline;
    size_t next = json_array_size(pairs->places);
    const struct listed_span *listed =
        catalogue_item(&pairs->spans, &(struct listed_span){span, next});
    if (!listed || listed->index != next)
        return listed ? listed->index : UNKNOWN;
    struct costliest costliest;
    costs_in_span(&pairs->costs, span, &costliest);
    struct phrase from = phrase_moment(timeline, span.from_ns);
    struct phrase to = phrase_edge(timeline, timeline_edge_near(timeline, span.to_ns));
    pairs->places = value_append(
        pairs->places, OBJECT({"from", value_text(from.text)}, {"to", value_text(to.text)},
                              {"tables", html_cost_tables(&costliest, &pairs->shared)}));
    return next;
}

static struct efficiency efficiency_in(const struct chosen_stretch *stretch, struct arena *arena)
{
    struct profile part;
    profile_init(&part);
    stretch_copy_ranks(&part, stretch);
    profile_add_all(&part, ROWS_JOB, stretch->run->profile);
    profile_add_all(&part, ROWS_SOURCES, stretch->run->profile);
    profile_normalize(&part);
    struct analysis analysis = {0};
    arena->out_of_memory |= part.out_of_memory || !stretch_analyse(&analysis, &part, stretch);
    struct efficiency efficiency = analysis.efficiency;
    analysis_release(&analysis);
    profile_release(&part);
    return efficiency;
}

static void add_pair(struct pairs *pairs, struct span span)
{
    char problem[256];
    struct chosen_stretch stretch;
    bool is_part =
        stretch_choose(&stretch, pairs->scope->run, span, problem, sizeof problem) && stretch.run;
    series_add(&pairs->places_index,
               is_part ? index_of_places(pairs, stretch.places_span) : UNKNOWN);
    struct efficiency efficiency =
        is_part ? efficiency_in(&stretch, &pairs->arena) : pairs->scope->run->efficiency;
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

json_t *html_stretches(const struct scope *scope, const struct findings *findings)
{
    struct edges edges = edges_of(scope, findings);
    struct pairs pairs = {scope, .places_index = series_open(), .places = json_array(),
                          .shared = {json_array(), json_object()}};
    for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
        pairs.factors[factor] = series_open();
    pairs.spans = CATALOGUE_OF(struct listed_span, index, &pairs.arena);
    costs_gather(&pairs.costs, scope, &pairs.arena);
    json_t *all_edges = json_array();
    for (size_t end = 0; end < edges.count; end++) {
        all_edges = value_append(all_edges,
                                 edge_value(scope, edges.bins[end - (end > 0)], edges.bins[end]));
        for (size_t first = 0; first < end && !pairs.arena.out_of_memory; first++)
            add_pair(&pairs,
                     span_of_bins(&scope->run->timeline, edges.bins[first], edges.bins[end]));
    }
    catalogue_close(&pairs.spans, NULL);
    json_t *value = OBJECT({"edges", pairs.arena.out_of_memory ? NULL : json_incref(all_edges)},
                           {"efficiency", factors_value(&pairs)},
                           {"places_index", series_close(&pairs.places_index)},
                           {"places", pairs.places}, {"shared", pairs.shared.values});
    json_decref(all_edges);
    json_decref(pairs.shared.indices);
    arena_release(&pairs.arena);
    return value;
}
