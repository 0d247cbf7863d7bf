#include "report/export/cost_tree.h"

#include "report/base/figures.h"

#include <ctype.h>

static const struct time_unit time_units[] = {
    {"ns", "nanoseconds"}, {"us", "microseconds"}, {"ms", "milliseconds"}, {"s", "seconds"}};

struct builder {
    struct cost_tree *tree;
    struct catalogue paths, labels;
};

struct path_node {
    const struct call_path *path;
    struct cost_node *node;
};

/* The name that is made up for a module's unnamed code under one function. */
struct label {
    const char *module_name, *under;
    const char *text;
};

static const char *name_of(struct builder *builder, const struct source_place *place)
{
    if (place->function)
        return place->function;
    struct label *label =
        catalogue_item(&builder->labels, &(struct label){place->module_name, place->under, NULL});
    struct code_function unnamed = {
        .module = place->module, .under = place->under, .module_name = place->module_name};
    if (label && !label->text)
        label->text = arena_copy_text(&builder->tree->arena, phrase_code(&unnamed).text);
    return label ? label->text : NULL;
}

/* NULL when out of memory. */
static struct cost_node *node_at(struct builder *builder, struct cost_node *caller,
                                 struct source_place place)
{
    struct cost_tree *tree = builder->tree;
    struct cost_function function = {name_of(builder, &place), place.file,
                                     place.file ? NULL : place.module_name,
                                     tree->functions.count + 1};
    struct cost_line line = {catalogue_item(&tree->functions, &function),
                             (int64_t)figure_max(place.line, 0), tree->lines.count + 1};
    struct cost_node node = {.caller = caller, .line = catalogue_item(&tree->lines, &line)};
    return catalogue_item(&tree->nodes, &node);
}

static struct cost_node **node_of_path(struct builder *builder, const struct call_path *path)
{
    struct path_node *item = catalogue_item(&builder->paths, &(struct path_node){path, NULL});
    return item ? &item->node : NULL;
}

static void add_cost(struct cost_node *node, enum metric metric, wide_int amount)
{
    if (node && amount > 0) {
        figure_add(&node->self[metric], amount);
        node->has_self = true;
    }
}

static void add_paths(struct builder *builder, const struct catalogue *paths)
{
    for (size_t index = 0; index < paths->count; index++) {
        const struct call_path *path = paths->items[index];
        struct source_place place = code_line_place(path->line);
        if (!place.file)
            place.file = path->line->function->file;
        struct cost_node **caller = node_of_path(builder, path->caller);
        struct cost_node **node = node_of_path(builder, path);
        if (caller && node)
            *node = node_at(builder, *caller, place);
    }
}

static void add_samples(struct builder *builder, const struct sample_analysis *samples)
{
    add_paths(builder, &samples->code.paths);
    for (size_t index = 0; index < samples->real_time.count; index++) {
        const struct sample *sample = &samples->real_time.items[index];
        struct cost_node **node = node_of_path(builder, sample->path);
        if (!node)
            return;
        add_cost(*node, METRIC_REAL_NS, sample->row->time_ns);
        add_cost(*node, METRIC_CPU_NS, sample->is_off_cpu ? 0 : sample->row->time_ns);
        add_cost(*node, METRIC_SAMPLES, sample->row->samples);
        add_cost(*node, METRIC_EVENTS, sample->row->events);
    }
}

static void add_measured(struct builder *builder, const struct analysis *analysis)
{
    for (size_t index = 0; index < analysis->sites.count_in_run; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        struct cost_node *node = node_at(builder, NULL, site->key->place);
        add_cost(node, METRIC_MPI_NS, site->sum.time_ns);
        add_cost(node, METRIC_MPI_CALLS, site->sum.calls);
    }
    for (size_t index = 0; index < analysis->constructs.count; index++) {
        const struct group *construct = &analysis->constructs.items[index];
        add_cost(node_at(builder, NULL, construct->key->place), METRIC_OPENMP_WAIT_NS,
                 construct_in_run(construct).wait_ns);
    }
}

static wide_int sum_of(const struct catalogue *nodes, enum metric metric)
{
    wide_int sum = 0;
    for (size_t index = 0; index < nodes->count; index++)
        figure_add(&sum, ((const struct cost_node *)nodes->items[index])->self[metric]);
    return sum;
}

/* A time takes a coarser unit. A count says its factor in its name: "mpi_calls_x1000". */
static void fit_in_64_bits(struct cost_tree *tree, struct metric_name *metric)
{
    enum { STEP = 1000 };
    wide_int factor = 1;
    while ((tree->sums[metric->metric] = sum_of(&tree->nodes, metric->metric)) > INT64_MAX) {
        for (size_t index = 0; index < tree->nodes.count; index++)
            ((struct cost_node *)tree->nodes.items[index])->self[metric->metric] /= STEP;
        if (metric->unit && metric->unit + 1 < time_units + COUNT_OF(time_units))
            metric->unit++;
        else
            factor *= STEP;
    }
    if (factor == 1)
        return;
    const char *name = arena_copy_text(
        &tree->arena, phrase_format("%.128s_x%s", metric->name, phrase_number(factor).text).text);
    metric->name = name ? name : metric->name;
}

static void sum_upwards(const struct catalogue *nodes)
{
    for (size_t index = nodes->count; index-- > 0;) {
        struct cost_node *node = nodes->items[index];
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            figure_add(&node->total[metric], node->self[metric]);
            if (node->caller)
                figure_add(&node->caller->total[metric], node->total[metric]);
        }
    }
}

static const char *name_of_event(const char *event, struct arena *arena)
{
    char *name = (char *)arena_copy_text(arena, event);
    for (char *letter = name; letter && *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    return name && *name ? name : "events";
}

static void list_metrics(struct cost_tree *tree, const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    struct metric_name *next = tree->metrics;
    if (samples->samples.count) {
        *next++ = (struct metric_name){METRIC_CPU_NS, "cpu", time_units};
        if (!analysis->stretch.run)
            *next++ = (struct metric_name){METRIC_SAMPLES, "samples", NULL};
    }
    if (samples->samples.count && samples->has_events)
        *next++ = (struct metric_name){METRIC_EVENTS,
                                       name_of_event(samples->method->event, &tree->arena), NULL};
    if (analysis->sites.count_in_run) {
        *next++ = (struct metric_name){METRIC_MPI_NS, "mpi", time_units};
        *next++ = (struct metric_name){METRIC_MPI_CALLS, "mpi_calls", NULL};
    }
    if (analysis->constructs.count)
        *next++ = (struct metric_name){METRIC_OPENMP_WAIT_NS, "openmp_wait", time_units};
    if (samples->real_time.count && !analysis->stretch.run)
        *next++ = (struct metric_name){METRIC_REAL_NS, "real", time_units};
    tree->metric_count = (size_t)(next - tree->metrics);
}

const char *cost_tree_obstacle(const struct analysis *analysis)
{
    analysis = analysis_by_place(analysis);
    bool has_costs = analysis->samples.real_time.count || analysis->sites.count_in_run ||
                     analysis->constructs.count;
    return has_costs ? NULL : "it has no samples, MPI calls or OpenMP constructs";
}

struct phrase cost_tree_stretch(const struct analysis *analysis)
{
    const struct chosen_stretch *stretch = &analysis->stretch;
    if (!stretch->run)
        return phrase_text("");
    return phrase_format("only %s; the CPU time is that of useful work",
                         phrase_from_to(&stretch->run->timeline, stretch->places_span).text);
}

void cost_tree_build(struct cost_tree *tree, const struct analysis *analysis)
{
    struct arena *arena = &tree->arena;
    analysis = analysis_by_place(analysis);
    *tree = (struct cost_tree){.functions = CATALOGUE_OF(struct cost_function, number, arena),
                               .lines = CATALOGUE_OF(struct cost_line, number, arena),
                               .nodes = CATALOGUE_OF(struct cost_node, self, arena)};
    struct builder builder = {tree, CATALOGUE_OF(struct path_node, node, arena),
                              CATALOGUE_OF(struct label, text, arena)};
    list_metrics(tree, analysis);
    add_samples(&builder, &analysis->samples);
    add_measured(&builder, analysis);
    struct catalogue *all[] = {&builder.paths, &builder.labels, &tree->functions, &tree->lines,
                               &tree->nodes};
    for (size_t index = 0; index < COUNT_OF(all); index++) {
        catalogue_close(all[index], NULL);
        if (arena->out_of_memory)
            all[index]->count = 0;
    }
    for (size_t index = 0; index < tree->metric_count; index++)
        fit_in_64_bits(tree, &tree->metrics[index]);
    sum_upwards(&tree->nodes);
}
