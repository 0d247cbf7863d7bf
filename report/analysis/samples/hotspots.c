#include "report/analysis/samples/hotspots.h"

#include "report/base/figures.h"

struct list_builder {
    struct catalogue hotspots, calls;
    enum hot_detail detail;
    bool has_totals;
};

struct hotspot_call {
    const struct hotspot *hotspot;
    struct hot_call call;
};

void hot_figures_add(struct hot_figures *sum, const struct hot_figures *part)
{
    sample_figures_add(&sum->self, part->self);
    figure_add(&sum->total_ns, part->total_ns);
    figure_add(&sum->waiting_ns, part->waiting_ns);
    figure_add(&sum->total_samples, part->total_samples);
}

/* Samples come by rank and thread, so a thread that has a part has the last one. */
static struct hot_thread *part_of_thread(struct hotspot *hotspot, const struct sample_row *row,
                                         struct arena *arena)
{
    size_t count = hotspot->thread_count;
    struct hot_thread *threads = hotspot->threads;
    if (count && threads[count - 1].rank == row->rank && threads[count - 1].thread == row->thread)
        return &threads[count - 1];
    threads = arena_extend_unshared(arena, threads, count, sizeof *threads);
    if (!threads)
        return NULL;
    threads[count] = (struct hot_thread){.rank = row->rank, .thread = row->thread};
    hotspot->threads = threads;
    return &threads[hotspot->thread_count++];
}

static struct hotspot key_of(enum hot_detail detail, const struct call_path *step,
                             struct own_call call)
{
    if (!call.step)
        call.step = step;
    switch (detail) {
    case BY_FUNCTION:
        return (struct hotspot){.function = step->line->function};
    case BY_LINE:
        return (struct hotspot){step->line->function, .line = step->line};
    case BY_LINE_AND_CALLER:
        return (struct hotspot){step->line->function, step->line,
                                .caller = call.step == step ? NULL : call.step->line};
    case BY_OWN_FUNCTION:
        return (struct hotspot){.function = own_call_function(call)};
    default:
        return (struct hotspot){own_call_function(call), .line = call.step->line};
    }
}

static void count_call(struct list_builder *builder, struct hotspot *hotspot, struct own_call call,
                       wide_int time_ns)
{
    struct hotspot_call *sum =
        call.step
            ? catalogue_item(&builder->calls,
                             &(struct hotspot_call){hotspot, {call.step->line, call.entry, 0}})
            : NULL;
    if (!sum)
        return;
    figure_add(&sum->call.time_ns, time_ns);
    if (!hotspot->main_call.line || sum->call.time_ns > hotspot->main_call.time_ns)
        hotspot->main_call = sum->call;
}

static void count_step(struct list_builder *builder, const struct sample *sample,
                       const struct call_path *step)
{
    struct own_call call = own_call_of(step == sample->path ? step : NULL);
    struct hotspot key = key_of(builder->detail, step, call);
    struct hotspot *hotspot = catalogue_item(&builder->hotspots, &key);
    if (!hotspot || hotspot->last_counted == sample)
        return;
    hotspot->last_counted = sample;
    count_call(builder, hotspot, call, sample->row->time_ns);
    struct hot_figures part = {0};
    if (step == sample->path)
        part.self = sample_figures_of(sample);
    if (!builder->has_totals) {
        part.total_ns = part.waiting_ns = part.total_samples = UNKNOWN;
    } else if (sample->state == SAMPLE_USEFUL) {
        part.total_ns = sample->row->time_ns;
        part.total_samples = sample->row->samples;
    } else {
        part.waiting_ns = sample->row->time_ns;
    }
    hot_figures_add(&hotspot->figures, &part);
    struct hot_thread *thread = part_of_thread(hotspot, sample->row, builder->hotspots.arena);
    if (thread)
        hot_figures_add(&thread->figures, &part);
}

static void count_sample(struct list_builder *builder, const struct sample *sample)
{
    if (sample->state == SAMPLE_USEFUL)
        count_step(builder, sample, sample->path);
    for (const struct call_path *step = sample->path->caller; builder->has_totals && step;
         step = step->caller)
        count_step(builder, sample, step);
}

struct hot_thread hotspot_next_rank(const struct hotspot *hotspot, size_t *next)
{
    struct hot_thread sum = {.rank = hotspot->threads[*next].rank, .thread = UNKNOWN};
    for (; *next < hotspot->thread_count && hotspot->threads[*next].rank == sum.rank; ++*next)
        hot_figures_add(&sum.figures, &hotspot->threads[*next].figures);
    return sum;
}

static void spread_over_ranks(struct hotspot *hotspot, const struct hot_input *input)
{
    size_t first_absent = 0;
    wide_int folded_ns = 0;
    for (size_t next = 0; next < hotspot->thread_count;) {
        struct hot_thread rank = hotspot_next_rank(hotspot, &next);
        if (rank.rank == OTHER_RANKS)
            folded_ns = rank.figures.self.time_ns;
        else
            spread_add(&hotspot->time, rank.rank, rank.figures.self.time_ns);
        first_absent += first_absent < input->rank_count && input->ranks[first_absent] == rank.rank;
    }
    if (first_absent < input->rank_count) {
        spread_add(&hotspot->time, input->ranks[first_absent], 0);
        hotspot->time.ranks = (int64_t)input->rank_count;
    }
    if (input->has_folded_ranks)
        spread_add_rank(&hotspot->time, input->profile, OTHER_RANKS, folded_ns);
}

int hotspot_order(const void *left, const void *right)
{
    const struct hotspot *a = left, *b = right;
    int order = sample_figures_order(&a->figures.self, &b->figures.self);
    if (!order)
        order = figure_order(b->figures.total_ns, a->figures.total_ns);
    if (!order)
        order = code_line_order(a->line, b->line);
    if (!order)
        order = code_function_order(a->function, b->function);
    return order ? order : code_line_order(a->caller, b->caller);
}

struct hotspots hotspots_list(enum hot_detail detail, const struct hot_input *input,
                              struct arena *arena)
{
    struct list_builder builder = {CATALOGUE_OF(struct hotspot, figures, arena),
                                   CATALOGUE_OF(struct hotspot_call, call.time_ns, arena), detail,
                                   input->whole_stacks &&
                                       (detail == BY_FUNCTION || detail == BY_LINE)};
    for (size_t index = 0; index < input->samples.count; index++)
        count_sample(&builder, &input->samples.items[index]);
    catalogue_close(&builder.calls, NULL);
    catalogue_close(&builder.hotspots, hotspot_order);

    struct hotspots list = {(struct hotspot **)builder.hotspots.items, builder.hotspots.count, 0};
    for (size_t index = 0; index < list.count; index++) {
        const struct sample_figures *self = &list.items[index]->figures.self;
        list.count_sampled += self->time_ns > 0 || self->events > 0;
        spread_over_ranks(list.items[index], input);
    }
    return list;
}

static void add_sample(struct catalogue *regions, const struct profile *profile,
                       const struct sample *sample)
{
    struct hot_region *region = catalogue_item(
        regions, &(struct hot_region){.place = place_of(profile, sample->row->region_module,
                                                        sample->row->region_offset)});
    if (!region)
        return;
    ARENA_APPEND(regions->arena, region->samples.items, region->samples.count, *sample);
    sample_figures_add(&region->useful, sample_figures_of(sample));
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_region *a = left, *b = right;
    int order = sample_figures_order(&a->useful, &b->useful);
    return order ? order : place_order(&a->place, &b->place);
}

struct hot_regions hot_regions_analyse(const struct hot_input *input, struct arena *arena)
{
    struct catalogue regions = CATALOGUE_OF(struct hot_region, useful, arena);
    for (size_t index = 0; index < input->samples.count; index++) {
        const struct sample *sample = &input->samples.items[index];
        if (sample->state == SAMPLE_USEFUL && sample->row->region_module)
            add_sample(&regions, input->profile, sample);
    }
    catalogue_close(&regions, hottest_first);
    for (size_t index = 0; index < regions.count; index++) {
        struct hot_region *region = regions.items[index];
        struct hot_input inside = *input;
        inside.samples = region->samples;
        region->lines = hotspots_list(BY_LINE_AND_CALLER, &inside, arena);
    }
    return (struct hot_regions){(struct hot_region **)regions.items, regions.count};
}
