/* The "samples" object of the JSON view, and the callers of MPI sites. */
#include "report/json/sections.h"

typedef json_t *converter(const void *item, const struct sample_analysis *samples);

static json_t *list_value(const void *const *items, size_t count, converter *convert,
                          const struct sample_analysis *samples)
{
    json_t *array = json_array();
    for (size_t index = 0; array && index < count; index++)
        array = value_append(array, convert(items[index], samples));
    return array;
}

#define LIST(items, count, convert)                                                                \
    list_value((const void *const *)(items), count, convert, samples)

static json_t *self_value(const struct sample_figures *self, const struct sample_analysis *samples)
{
    bool has_events = samples->has_events;
    return OBJECT({"self_s", value_seconds(self->time_ns)},
                  {"samples", value_number(self->samples)},
                  {"events", value_number(has_events ? self->events : UNKNOWN)},
                  {"event_samples", value_number(has_events ? self->event_samples : UNKNOWN)});
}

static json_t *figures_value(const struct hot_figures *figures,
                             const struct sample_analysis *samples)
{
    return OBJECT({NULL, self_value(&figures->self, samples)},
                  {"total_s", value_seconds(figures->total_ns)},
                  {"waiting_s", value_seconds(figures->waiting_ns)});
}

static json_t *function_value(const struct code_function *function)
{
    return OBJECT({"function", value_text(function->name)}, {"file", value_text(function->file)},
                  {"module", value_text(function->module_name)});
}

static json_t *line_value(const struct code_line *line)
{
    if (!line)
        return json_null();
    return OBJECT({"file", value_text(line->file)}, {"line", value_number(line->number)},
                  {"function", value_text(line->function->name)},
                  {"module", value_text(line->function->module_name)});
}

static json_t *parts_value(const struct hotspot *hot, const struct sample_analysis *samples)
{
    json_t *ranks = json_array(), *threads = json_array();
    for (size_t next = 0; next < hot->thread_count;) {
        struct hot_thread rank = hotspot_next_rank(hot, &next);
        ranks = value_append(ranks, OBJECT({"rank", value_rank(rank.rank)},
                                           {NULL, figures_value(&rank.figures, samples)}));
    }
    for (size_t index = 0; index < hot->thread_count; index++) {
        const struct hot_thread *thread = &hot->threads[index];
        threads = value_append(threads, OBJECT({"rank", value_rank(thread->rank)},
                                               {"thread", value_number(thread->thread)},
                                               {NULL, figures_value(&thread->figures, samples)}));
    }
    return OBJECT({"over_ranks", value_time_spread(&hot->time)}, {"ranks", ranks},
                  {"threads", threads});
}

static json_t *hotspot_value(const void *item, const struct sample_analysis *samples)
{
    const struct hotspot *hot = item;
    return OBJECT({NULL, hot->line ? line_value(hot->line) : function_value(hot->function)},
                  {NULL, figures_value(&hot->figures, samples)}, {NULL, parts_value(hot, samples)});
}

static json_t *called_line_value(const void *item, const struct sample_analysis *samples)
{
    const struct hotspot *hot = item;
    return OBJECT({NULL, line_value(hot->line)}, {NULL, self_value(&hot->figures.self, samples)},
                  {"caller", line_value(hot->caller)});
}

static json_t *library_calls_value(const struct sample_analysis *samples)
{
    const struct hotspots *lines = &samples->lines_by_caller;
    json_t *array = json_array();
    for (size_t index = 0; index < lines->count; index++)
        if (lines->items[index]->caller)
            array = value_append(array, called_line_value(lines->items[index], samples));
    return array;
}

static json_t *region_value(const void *item, const struct sample_analysis *samples)
{
    const struct hot_region *region = item;
    return OBJECT({NULL, value_place(&region->place)}, {NULL, self_value(&region->useful, samples)},
                  {"lines", LIST(region->lines.items, region->lines.count, called_line_value)});
}

static json_t *node_value(const void *item, const struct sample_analysis *samples)
{
    const struct call_node *node = item;
    return OBJECT(
        {"depth", value_number((int64_t)node->depth)},
        {"parent", value_number(node->parent ? (int64_t)node->parent->position : UNKNOWN)},
        {NULL, function_value(node->function)}, {"wait", json_boolean(node->function->is_wait)},
        {NULL, figures_value(&node->figures, samples)});
}

static json_t *arc_value(const void *item, const struct sample_analysis *samples)
{
    const struct call_arc *arc = item;
    return OBJECT({"caller", function_value(arc->caller)}, {"callee", function_value(arc->callee)},
                  {"wait", json_boolean(arc->callee->is_wait)},
                  {NULL, figures_value(&arc->figures, samples)});
}

static json_t *states_value(const struct sample_analysis *samples)
{
    json_t *array = json_array();
    for (int state = 0; state < SAMPLE_STATE_COUNT; state++)
        array = value_append(array, OBJECT({"state", value_text(state_names[state].name)},
                                           {NULL, self_value(&samples->in_state[state], samples)}));
    return array;
}

static json_t *method_value(const struct sample_analysis *samples)
{
    static const struct sampling_row unknown = {.period_ns = UNKNOWN};
    const struct sampling_row *method = samples->method ? samples->method : &unknown;
    return OBJECT(
        {"period_s", value_seconds(method->period_ns)}, {"clock", value_text(method->clock)},
        {"stacks", json_boolean(samples->whole_stacks)}, {"event", value_text(method->event)},
        {"event_period", value_number(method->event ? method->event_period : UNKNOWN)});
}

json_t *json_view_samples(const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    if (!samples->measured)
        return json_null();
    const struct call_arcs *arcs = &samples->graph.arcs;
    bool whole = samples->whole_stacks;
    return OBJECT(
        {NULL, method_value(samples)}, {"states", states_value(samples)},
        {"unsampled_s", value_seconds(samples->unsampled_ns)},
        {"functions", LIST(samples->functions.items, samples->functions.count, hotspot_value)},
        {"lines", LIST(samples->lines.items, samples->lines.count_sampled, hotspot_value)},
        {"library_calls", library_calls_value(samples)},
        {"regions", LIST(samples->regions.items, samples->regions.count, region_value)},
        {"tree", whole ? LIST(samples->tree.nodes, samples->tree.count, node_value) : json_null()},
        {"arcs", whole ? LIST(arcs->items, arcs->count, arc_value) : json_null()});
}

static json_t *mpi_caller_value(const void *item, const struct sample_analysis *samples)
{
    (void)samples;
    const struct mpi_caller *caller = item;
    json_t *stack = json_array();
    for (const struct call_path *step = caller->callers; step; step = step->caller)
        stack = value_append(stack, line_value(step->line));
    return OBJECT(
        {"name", value_text(caller->name)}, {NULL, value_place(&caller->site)},
        {"calls", value_number(caller->sum.calls)}, {"time_s", value_seconds(caller->sum.time_ns)},
        {"estimated", json_boolean(caller->sum.timed_calls < caller->sum.calls)}, {"stack", stack});
}

json_t *json_view_mpi_callers(const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    if (!samples->whole_stacks && samples->mpi_callers.count == 0)
        return json_null();
    return LIST(samples->mpi_callers.items, samples->mpi_callers.count, mpi_caller_value);
}
