#include "report/annotate/annotation.h"

#include "common/sources/io/rows.h"
#include "report/annotate/paths.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* The debug information and gcov may spell one file's path in several ways. */
struct spelling {
    const char *path;
    struct annotated_file *file;
};

struct builder {
    struct annotation *annotation;
    struct catalogue spellings, files, lines, entries;
};

struct entry_time {
    const struct annotated_line *line;
    const char *name;
    wide_int time_ns;
};

static struct line_figures no_figures(void)
{
    struct line_figures figures = {0};
    for (int figure = 0; figure < LINE_FIGURE_COUNT; figure++)
        figures.of[figure] = UNKNOWN;
    return figures;
}

static void add(struct line_figures *figures, enum line_figure figure, wide_int amount)
{
    if (amount != UNKNOWN)
        figures->of[figure] = numbers_sum(figure_max(figures->of[figure], 0), amount);
}

static struct annotated_file *file_at(struct builder *builder, const char *path)
{
    struct spelling *spelling = catalogue_item(&builder->spellings, &(struct spelling){path, NULL});
    if (!spelling || spelling->file)
        return spelling ? spelling->file : NULL;
    const char *tidied = path_tidied(path, &builder->annotation->arena);
    const char *key = tidied ? string_pool_intern(&builder->annotation->paths, tidied) : NULL;
    builder->annotation->arena.out_of_memory |= !key;
    if (key)
        spelling->file =
            catalogue_item(&builder->files, &(struct annotated_file){key, .sum = no_figures()});
    return spelling->file;
}

/* NULL for a place with no line. */
static struct annotated_line *line_at(struct builder *builder, const struct source_place *place)
{
    struct annotated_file *file =
        place->file && place->line > 0 ? file_at(builder, place->file) : NULL;
    struct annotated_line *line =
        file ? catalogue_item(&builder->lines,
                              &(struct annotated_line){file, place->line, .figures = no_figures()})
             : NULL;
    if (line && !line->function)
        line->function = place->function;
    return line;
}

static struct line_figures *figures_at(struct builder *builder, struct source_place place)
{
    struct annotated_line *line = line_at(builder, &place);
    return line ? &line->figures : &builder->annotation->unplaced;
}

/* The source shows the calls of the language's own library well enough. */
static void add_entry(struct builder *builder, struct source_place place,
                      const struct code_function *entry, wide_int time_ns)
{
    struct annotated_line *line = entry && entry->origin == ORIGIN_LIBRARY && entry_name(entry)
                                      ? line_at(builder, &place)
                                      : NULL;
    struct entry_time *sum =
        line ? catalogue_item(&builder->entries, &(struct entry_time){line, entry_name(entry), 0})
             : NULL;
    if (!sum)
        return;
    figure_add(&sum->time_ns, figure_max(time_ns, 0));
    if (sum->time_ns >= line->entry_ns) {
        line->entry = sum->name;
        line->entry_ns = sum->time_ns;
    }
}

/* NULL if the step is not the user's, has no line, or has been counted for that stack. */
static struct line_figures *figures_once(struct builder *builder, const struct call_path *step,
                                         const void *stack)
{
    struct source_place place = code_line_place(step->line);
    struct annotated_line *line =
        step->line->function->is_library ? NULL : line_at(builder, &place);
    if (!line || line->last_counted == stack)
        return NULL;
    line->last_counted = stack;
    return &line->figures;
}

static void add_total(struct builder *builder, const struct sample *sample)
{
    for (const struct call_path *step = sample->path; step; step = step->caller) {
        struct line_figures *figures = figures_once(builder, step, sample);
        if (figures)
            add(figures, LINE_TOTAL_NS, sample->row->time_ns);
    }
}

/* This tells apart the callers of a wrapper. */
static void add_mpi_below(struct builder *builder, const struct site_caller *caller)
{
    const struct call_path *step = code_own_step(caller->path);
    if (!step || caller->time_ns <= 0 || mpi_function_is_outside_run(caller->name))
        return;
    bool jumped = step == caller->path && site_left_no_frame(&caller->site, step);
    /* An OpenMP body is a step of the function that opens it. */
    for (const struct call_path *own = step;
         !jumped && step && step->line->function == own->line->function;)
        step = step->caller;
    for (; step; step = step->caller) {
        struct line_figures *figures = figures_once(builder, step, caller);
        if (!figures)
            continue;
        add(figures, LINE_MPI_BELOW_NS, caller->time_ns);
        figures->mpi_below_estimated |= caller->estimated;
    }
}

static void add_samples(struct builder *builder, const struct sample_analysis *samples)
{
    for (size_t index = 0; index < samples->samples.count; index++) {
        const struct sample *sample = &samples->samples.items[index];
        if (sample->state != SAMPLE_USEFUL)
            continue;
        struct own_call call = own_call_of(sample->path);
        struct source_place place = code_line_place((call.step ? call.step : sample->path)->line);
        struct line_figures *figures = figures_at(builder, place);
        add_entry(builder, place, call.entry, sample->row->time_ns);
        add(figures, LINE_SELF_NS, sample->row->time_ns);
        add(figures, LINE_SAMPLES, sample->row->samples);
        add(figures, LINE_EVENTS, samples->has_events ? sample->row->events : UNKNOWN);
        if (samples->whole_stacks)
            add_total(builder, sample);
    }
}

/* A site's figures are exact at its own line. In a library, they are divided among its callers. */
static struct routes routes_to_show(struct routes routes, struct route *straight)
{
    for (size_t index = 0; index < routes.count; index++)
        if (place_order(&routes.items[index].line, &straight->line) != 0)
            return routes;
    return (struct routes){straight, 1};
}

static wide_int part_of(wide_int figure, const struct route *route)
{
    return figure == UNKNOWN || route->share >= 1 ? figure
                                                  : figure_of(route->share * (double)figure);
}

static void add_mpi_site(struct builder *builder, const struct call_summary *site)
{
    struct route straight = route_straight_to(site->key->place);
    straight.calls = site->sum.calls;
    struct routes routes = routes_to_show(site->routes, &straight);
    for (const struct route *route = routes.items; route < routes.items + routes.count; route++) {
        struct line_figures *figures = figures_at(builder, route->line);
        add(figures, LINE_MPI_NS, part_of(site->sum.time_ns, route));
        add(figures, LINE_MPI_WAIT_NS, part_of(site->wait_ns, route));
        add(figures, LINE_MPI_CALLS, route->estimated ? UNKNOWN : route->calls);
        figures->calls_lost |= route->estimated;
        if (figures->calls_lost)
            figures->of[LINE_MPI_CALLS] = UNKNOWN;
        figures->mpi_estimated |=
            (site->estimated || route->estimated) && site->sum.time_ns != UNKNOWN;
        add_entry(builder, route->line, route->entry, route->time_ns);
    }
}

static void add_sites(struct builder *builder, const struct analysis *analysis)
{
    for (size_t index = 0; index < analysis->sites.count_in_run; index++)
        add_mpi_site(builder, &analysis->sites.items[index]);
    const struct site_callers *callers = &analysis->samples.callers.of_kind[SITE_MPI];
    for (size_t index = 0; index < callers->count; index++)
        add_mpi_below(builder, &callers->items[index]);
    FOR_EACH_GROUP (construct, analysis->constructs)
        for (size_t index = 0; index < construct->count; index++) {
            const struct construct_row *row = construct->members[index].row;
            struct route route = route_to_construct(&analysis->routes, row);
            wide_int wait_ns = row->before_init == 1 ? 0 : row->wait_ns;
            add(figures_at(builder, route.line), LINE_OPENMP_WAIT_NS, wait_ns);
            add_entry(builder, route.line, route.entry, wait_ns);
        }
}

static void add_io_site(struct builder *builder, const struct group *site)
{
    const struct io_site_row *sum = site->sum;
    if (sum->calls <= sum->calls_before_init || sum->time_ns == UNKNOWN)
        return;
    struct route straight = route_straight_to(site->key->place);
    struct routes routes =
        routes_to_show(routes_to_site(&analysis_by_place(builder->annotation->analysis)->routes,
                                      SITE_IO, site->key, UNKNOWN, &builder->annotation->arena),
                       &straight);
    for (const struct route *route = routes.items; route < routes.items + routes.count; route++) {
        if (route->share <= 0)
            continue;
        struct line_figures *figures = figures_at(builder, route->line);
        add(figures, LINE_IO_NS, part_of(sum->time_ns, route));
        figures->io_estimated |= sum->timed_calls < sum->calls || route->estimated;
        add_entry(builder, route->line, route->entry, route->time_ns);
    }
}

static struct source_place place_if_any(const struct code_line *line)
{
    return line ? code_line_place(line) : UNKNOWN_PLACE;
}

static void add_io_and_sleeps(struct builder *builder, const struct analysis *analysis)
{
    const struct sample_analysis *samples = &analysis->samples;
    struct groups sites =
        groups_gather(analysis->profile, ROWS_IO_SITES, true, &builder->annotation->arena);
    FOR_EACH_GROUP (site, sites)
        add_io_site(builder, site);
    for (size_t index = 0; index < samples->real_time.count; index++) {
        const struct sample *sample = &samples->real_time.items[index];
        if (sample->state == SAMPLE_OFFLOAD)
            add(figures_at(builder, place_if_any(code_own_line(sample->path->caller))),
                LINE_OFFLOAD_NS, sample->row->time_ns);
    }
    for (size_t index = 0; index < samples->blocked.count; index++) {
        const struct blocked_site *site = samples->blocked.items[index];
        add(figures_at(builder, place_if_any(site->line)), LINE_BLOCKED_NS, site->time_ns);
        for (size_t stack = 0; site->line && stack < site->stack_count; stack++)
            add_entry(builder, code_line_place(site->line),
                      own_call_of(site->stacks[stack].path).entry, site->stacks[stack].time_ns);
    }
}

static void add_counts(struct builder *builder, const struct analysis *analysis)
{
    FOR_EACH_GROUP (function, analysis->called_functions)
        add(figures_at(builder, function->key->place), LINE_CALLS,
            group_value(function, COLUMN(call_arc_row, calls)));
    for (size_t index = 0; index < analysis->line_counts.count; index++) {
        const struct line_count *line = &analysis->line_counts.items[index];
        struct line_figures *figures = figures_at(builder, line->place);
        add(figures, LINE_EXECUTIONS, line->sum.count);
        figures->executions_lost |= line->sum.count == UNKNOWN;
        if (figures->executions_lost)
            figures->of[LINE_EXECUTIONS] = UNKNOWN;
    }
}

static void add_checksums(struct builder *builder, const struct profile *profile)
{
    FOR_EACH_ROW (source_file_row, row, profile, ROWS_SOURCE_FILES) {
        struct annotated_file *file = file_at(builder, row->file);
        if (file)
            ARENA_APPEND(builder->files.arena, file->checksums, file->checksum_count, row);
    }
}

static void give_to_file(struct annotated_line *line, struct arena *arena)
{
    struct annotated_file *file = (struct annotated_file *)line->file;
    ARENA_APPEND(arena, file->lines, file->line_count, line);
    for (int figure = 0; figure <= LINE_OPENMP_WAIT_NS; figure++)
        if (figure != LINE_TOTAL_NS)
            add(&file->sum, figure, line->figures.of[figure]);
    file->sum.calls_lost |= line->figures.calls_lost;
    if (file->sum.calls_lost)
        file->sum.of[LINE_MPI_CALLS] = UNKNOWN;
    file->sum.mpi_estimated |= line->figures.mpi_estimated;
    file->sum.io_estimated |= line->figures.io_estimated;
}

wide_int line_figures_cost_ns(const struct line_figures *figures)
{
    static const enum line_figure times[] = {LINE_SELF_NS,    LINE_MPI_NS,     LINE_IO_NS,
                                             LINE_OFFLOAD_NS, LINE_BLOCKED_NS, LINE_OPENMP_WAIT_NS};
    wide_int cost_ns = 0;
    for (size_t index = 0; index < COUNT_OF(times); index++)
        figure_add(&cost_ns, figure_max(figures->of[times[index]], 0));
    return cost_ns;
}

static int by_number(const void *a, const void *b)
{
    return figure_order(((const struct annotated_line *)a)->number,
                        ((const struct annotated_line *)b)->number);
}

static int costliest_first(const void *left, const void *right)
{
    const struct annotated_file *a = left, *b = right;
    int order = figure_order(line_figures_cost_ns(&b->sum), line_figures_cost_ns(&a->sum));
    return order ? order : name_order(a->path, b->path);
}

static void list_files(struct builder *builder)
{
    struct annotation *annotation = builder->annotation;
    catalogue_close(&builder->spellings, NULL);
    catalogue_close(&builder->entries, NULL);
    catalogue_close(&builder->lines, by_number);
    for (size_t index = 0; index < builder->lines.count; index++)
        give_to_file(builder->lines.items[index], &annotation->arena);
    catalogue_close(&builder->files, costliest_first);
    annotation->files = (struct annotated_file **)builder->files.items;
    for (size_t index = 0; index < builder->files.count; index++)
        if (annotation->files[index]->line_count)
            annotation->files[annotation->file_count++] = annotation->files[index];
}

bool annotation_build(struct annotation *annotation, const struct analysis *analysis)
{
    *annotation = (struct annotation){analysis, .unplaced = no_figures()};
    analysis = analysis_by_place(analysis);
    string_pool_init(&annotation->paths);
    struct arena *arena = &annotation->arena;
    struct builder builder = {annotation, CATALOGUE_OF(struct spelling, file, arena),
                              CATALOGUE_OF(struct annotated_file, lines, arena),
                              CATALOGUE_OF(struct annotated_line, function, arena),
                              CATALOGUE_OF(struct entry_time, time_ns, arena)};
    add_samples(&builder, &analysis->samples);
    add_sites(&builder, analysis);
    add_io_and_sleeps(&builder, analysis);
    add_counts(&builder, analysis);
    add_checksums(&builder, analysis_of_job(analysis)->profile);
    list_files(&builder);
    return !arena->out_of_memory;
}

void annotation_release(struct annotation *annotation)
{
    string_pool_release(&annotation->paths);
    arena_release(&annotation->arena);
}
