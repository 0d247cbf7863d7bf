/* A function is thin if all that was seen of it lies within a few lines, and no thread does much
 * work in or under it. With no lines to go by, it must have just one site. */
#include "report/analysis/wrappers.h"

#include "report/base/figures.h"

#include <stdlib.h>

/* All that was seen of a thin function lies within so many lines. */
enum { MOST_LINES = 8, MOST_WORK_PERCENT = 2, CHANCE_WORK_NS = 10 * 1000 * 1000 };

/* So few say nothing of a function's work, however much time they stand for. */
enum { CHANCE_SAMPLES = 2 };

struct function_facts {
    const char *name;
    int64_t first_line, last_line; /* 0 if it has none */
    size_t sites;
    wide_int most_work_ns; /* on one thread, with all that it calls */
    const struct code_line *caller;
    bool has_several_callers;
};

static struct function_facts *facts_of(struct catalogue *functions, const char *name)
{
    return name ? catalogue_item(functions, &(struct function_facts){.name = name}) : NULL;
}

static void note_line(struct function_facts *facts, int64_t line)
{
    if (line <= 0)
        return;
    facts->first_line = facts->first_line && facts->first_line < line ? facts->first_line : line;
    facts->last_line = facts->last_line > line ? facts->last_line : line;
}

static void note_caller(struct function_facts *facts, const struct call_path *caller)
{
    const struct code_function *function = caller ? caller->line->function : NULL;
    if (!function || function->is_library || !function->module || function->name == facts->name)
        return;
    facts->has_several_callers |= facts->caller && facts->caller != caller->line;
    facts->caller = caller->line;
}

static void note_paths(struct catalogue *functions, const struct code *code)
{
    for (size_t index = 0; index < code->paths.count; index++) {
        const struct call_path *path = code->paths.items[index];
        const struct code_function *function = path->line->function;
        struct function_facts *facts =
            function->is_library || function->is_wait ? NULL : facts_of(functions, function->name);
        if (!facts)
            continue;
        note_line(facts, path->line->number);
        note_caller(facts, path->caller);
    }
}

bool site_left_no_frame(const struct source_place *site, const struct call_path *path)
{
    const struct code_function *function = path->line->function;
    return site->file && site->function && site->function != function->name &&
           !function->is_library;
}

static void note_sites(struct catalogue *functions, const struct site_callers *all)
{
    for (size_t index = 0; index < all->count; index++) {
        const struct site_caller *caller = &all->items[index];
        const struct call_path *path = caller->path;
        bool jumped = path && site_left_no_frame(&caller->site, path);
        struct function_facts *facts = facts_of(functions, caller->site.function);
        if (!facts)
            continue;
        facts->sites += index == 0 || place_order(&caller[-1].site, &caller->site) != 0;
        note_line(facts, caller->site.line);
        note_caller(facts, jumped ? path : NULL);
    }
}

static void note_work(struct catalogue *functions, const struct hotspots *hot)
{
    for (size_t index = 0; index < hot->count; index++) {
        const struct hotspot *hotspot = hot->items[index];
        struct function_facts *facts = facts_of(functions, hotspot->function->name);
        for (size_t thread = 0; facts && thread < hotspot->thread_count; thread++)
            if (hotspot->threads[thread].rank != OTHER_RANKS &&
                hotspot->threads[thread].figures.total_samples > CHANCE_SAMPLES)
                facts->most_work_ns =
                    figure_max(facts->most_work_ns, hotspot->threads[thread].figures.total_ns);
    }
}

static bool is_thin(const struct function_facts *facts, wide_int wall_ns)
{
    bool is_short =
        facts->first_line ? facts->last_line - facts->first_line < MOST_LINES : facts->sites == 1;
    return is_short && facts->caller && !is_main_function(facts->name) &&
           facts->most_work_ns <= wall_ns / 100 * MOST_WORK_PERCENT + CHANCE_WORK_NS;
}

struct wrappers wrappers_find(const struct sample_analysis *samples, wide_int wall_ns,
                              struct arena *arena)
{
    struct catalogue functions = CATALOGUE_OF(struct function_facts, first_line, arena);
    note_paths(&functions, &samples->code);
    for (int kind = 0; kind < SITE_KIND_COUNT; kind++)
        note_sites(&functions, &samples->callers.of_kind[kind]);
    note_work(&functions, &samples->functions);
    catalogue_close(&functions, name_pointer_order);

    struct wrappers wrappers = {0};
    for (size_t index = 0; index < functions.count; index++) {
        const struct function_facts *facts = functions.items[index];
        if (is_thin(facts, wall_ns))
            ARENA_APPEND(arena, wrappers.items, wrappers.count,
                         (struct wrapper){facts->name, facts->has_several_callers});
    }
    return wrappers;
}

const struct wrapper *wrapper_named(const struct wrappers *wrappers, const char *function)
{
    return function && wrappers->count ? bsearch(&function, wrappers->items, wrappers->count,
                                                 sizeof *wrappers->items, name_pointer_order)
                                       : NULL;
}
