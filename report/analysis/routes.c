#include "report/analysis/routes.h"

#include "report/analysis/openmp.h"
#include "report/base/figures.h"
#include "report/base/region_frame.h"

enum { MOST_NESTED_WRAPPERS = 4 };

/* An OpenMP body and a recursive call are steps of the same function. */
static const struct call_path *own_caller_of(const struct call_path *step)
{
    const struct call_path *caller = step->caller;
    while (caller && caller->line->function == step->line->function)
        caller = caller->caller;
    return caller && !caller->line->function->is_library && caller->line->function->module ? caller
                                                                                           : NULL;
}

/* Takes the outermost caller that tells the calls of a wrapper apart, or else the nearest. */
static void follow_wrappers(const struct wrappers *wrappers, const struct call_path *caller,
                            struct route *route)
{
    const struct wrapper *wrapper = wrapper_named(wrappers, route->line.function);
    for (int depth = 0; wrapper && caller && depth < MOST_NESTED_WRAPPERS; depth++) {
        if (depth == 0 || wrapper->has_several_callers)
            route->caller = caller->line;
        route->is_by_caller |= wrapper->has_several_callers;
        wrapper = wrapper_named(wrappers, caller->line->function->name);
        caller = own_caller_of(caller);
    }
}

struct route route_of_caller(const struct route_index *index, const struct site_caller *caller)
{
    const struct call_path *path = caller->path;
    struct own_call call = own_call_of(path);
    struct route route = {.line = caller->site, .entry = call.entry};
    if (!call.step)
        return route;
    if (call.step != path)
        route.line = code_line_place(call.step->line);
    if (!call.entry && !call.step->line->function->is_library)
        follow_wrappers(&index->wrappers,
                        site_left_no_frame(&caller->site, path) ? path : own_caller_of(call.step),
                        &route);
    return route;
}

static int longest_first(const void *left, const void *right)
{
    const struct route *a = left, *b = right;
    int order = (a->share < b->share) - (a->share > b->share);
    if (!order)
        order = place_order(&a->line, &b->line);
    if (!order)
        order = code_function_order(a->entry, b->entry);
    return order ? order : code_line_order(a->caller, b->caller);
}

static struct routes routes_of_callers(const struct route_index *index, struct site_callers callers,
                                       struct arena *arena)
{
    struct catalogue sums = CATALOGUE_OF(struct route, is_by_caller, arena);
    for (size_t at = 0; at < callers.count; at++) {
        const struct site_caller *caller = &callers.items[at];
        struct route example = route_of_caller(index, caller);
        struct route *sum = catalogue_item(&sums, &example);
        if (!sum)
            break;
        figure_add(&sum->time_ns, caller->time_ns);
        figure_add(&sum->calls, caller->calls);
        sum->estimated |= caller->estimated;
        sum->share += callers.time_ns > 0 ? (double)caller->time_ns / (double)callers.time_ns
                                          : caller_share(&callers, caller);
    }
    catalogue_close(&sums, longest_first);
    struct routes routes = {arena_array(arena, sums.count, sizeof *routes.items), 0};
    for (; routes.items && routes.count < sums.count; routes.count++)
        routes.items[routes.count] = *(struct route *)sums.items[routes.count];
    return routes;
}

struct routes routes_to_site(const struct route_index *index, enum site_kind kind,
                             const struct group_key *site, int64_t rank, struct arena *arena)
{
    return routes_of_callers(
        index,
        callers_of_site(&index->samples->callers, kind, site->name, &site->place, rank, arena),
        arena);
}

struct routes routes_to_sleep(const struct route_index *index, const struct blocked_site *site,
                              int64_t rank, struct arena *arena)
{
    return routes_of_callers(index, callers_of_blocked_site(site, rank, arena), arena);
}

struct route route_to_site(const struct route_index *index, enum site_kind kind,
                           const struct group_key *site, int64_t rank, struct arena *arena)
{
    struct routes routes = routes_to_site(index, kind, site, rank, arena);
    if (routes.count == 0 && rank != UNKNOWN)
        routes = routes_to_site(index, kind, site, UNKNOWN, arena);
    return routes.count ? routes.items[0] : route_straight_to(site->place);
}

struct region_route {
    const char *module;
    int64_t offset;
    const struct code_line *line;
    const struct code_function *entry;
    wide_int time_ns;
};

/* The region's own step. The user's code under it, such as a kernel, did not open it. */
static const struct call_path *step_of_region(const struct code *code, const struct sample *sample,
                                              const char *function)
{
    if (!function) {
        const struct stack_row *frame = region_frame_of(code->profile, sample->row);
        return frame ? code_listed_path(code, frame->stack) : NULL;
    }
    const struct call_path *step = sample->path;
    while (step && step->line->function->name != function)
        step = step->caller;
    return step;
}

static int by_region(const void *left, const void *right)
{
    const struct region_route *a = left, *b = right;
    int order = name_order(a->module, b->module);
    return order ? order : figure_order(a->offset, b->offset);
}

static int by_region_and_time(const void *left, const void *right)
{
    const struct region_route *a = left, *b = right;
    int order = by_region(a, b);
    if (!order)
        order = figure_order(b->time_ns, a->time_ns);
    return order ? order : code_line_order(a->line, b->line);
}

static void index_regions(struct route_index *index, struct arena *arena)
{
    const struct samples *samples = &index->samples->samples;
    struct catalogue regions = CATALOGUE_OF(struct region_route, time_ns, arena);
    for (size_t at = 0; at < samples->count; at++) {
        const struct sample_row *row = samples->items[at].row;
        if (!row->region_module)
            continue;
        struct source_place place =
            place_of(index->samples->code.profile, row->region_module, row->region_offset);
        const struct call_path *step =
            step_of_region(&index->samples->code, &samples->items[at], place.function);
        struct own_call call = own_call_of(step);
        if (!call.step || call.step == step ||
            (place.function && call.step->line->function->name == place.function))
            continue;
        struct region_route *sum =
            catalogue_item(&regions, &(struct region_route){row->region_module, row->region_offset,
                                                            call.step->line, call.entry, 0});
        if (sum)
            figure_add(&sum->time_ns, row->time_ns);
    }
    catalogue_close(&regions, by_region_and_time);
    index->regions = (struct region_route **)regions.items;
    index->region_count = regions.count;
}

struct route_index routes_index(const struct sample_analysis *samples, wide_int wall_ns,
                                struct arena *arena)
{
    struct route_index index = {samples, .wrappers = wrappers_find(samples, wall_ns, arena)};
    index_regions(&index, arena);
    return index;
}

static int region_against_item(const void *region, const void *item)
{
    return by_region(region, *(struct region_route *const *)item);
}

struct route route_to_construct(const struct route_index *index, const struct construct_row *row)
{
    const struct code *code = &index->samples->code;
    struct route route = route_straight_to(place_of(code->profile, row->module, row->offset));
    if (route.line.function && owners_origin_of(&code->owners, row->module, route.line.file,
                                                route.line.function) == ORIGIN_OWN)
        return route;
    struct region_route region = {row->region_module, .offset = row->region_offset};
    if (construct_is_region(row->kind))
        region = (struct region_route){row->module, .offset = row->offset};
    size_t at = first_not_before(&region, (const void *)index->regions, index->region_count,
                                 sizeof(void *), region_against_item);
    if (at < index->region_count && by_region(&region, index->regions[at]) == 0) {
        route.line = code_line_place(index->regions[at]->line);
        route.entry = index->regions[at]->entry;
    }
    return route;
}

size_t routes_find(const struct routes *routes, const struct route *route)
{
    size_t at = 0;
    while (at < routes->count &&
           (routes->items[at].entry != route->entry || routes->items[at].caller != route->caller ||
            place_order(&routes->items[at].line, &route->line) != 0))
        at++;
    return at;
}

struct source_place route_place(const struct route *route)
{
    return route->is_by_caller ? code_line_place(route->caller) : route->line;
}

bool route_is_indirect(const struct route *route, const struct source_place *site)
{
    return route->is_by_caller || route->entry || place_order(&route->line, site) != 0;
}

const char *route_entry_name(const struct route *route)
{
    return entry_name(route->entry);
}

static struct phrase phrase_caller(const struct route *route, bool goes_on)
{
    return route->caller ? phrase_format(", called from %s%s", phrase_code_line(route->caller).text,
                                         goes_on ? "," : "")
                         : phrase_text("");
}

struct phrase phrase_route_place(const struct route *route, bool goes_on)
{
    struct phrase place = phrase_place(&route->line);
    if (route_entry_name(route))
        return phrase_format("%s, called from %s%s", phrase_entry(route->entry).text, place.text,
                             goes_on ? "," : "");
    return phrase_format("%s%s", place.text, phrase_caller(route, goes_on).text);
}

struct phrase phrase_route(const char *name, const struct route *route, bool goes_on)
{
    const struct source_place *line = &route->line;
    if (route_entry_name(route))
        return phrase_route_place(route, goes_on);
    if (route->entry)
        return phrase_format("%s under %s", name, phrase_place(line).text);
    if (!line->file && line->function)
        return phrase_format("%s in %s", name, phrase_route_place(route, goes_on).text);
    return phrase_format("%s (%s)%s", name, phrase_where(line).text,
                         phrase_caller(route, goes_on).text);
}

struct phrase phrase_site_by_route(const char *name, const struct route *route, bool goes_on)
{
    if (!route_is_nearly_all(route) && (route->entry || route->caller))
        return phrase_format("%s, above all in %s%s", name, phrase_route_place(route, false).text,
                             goes_on ? "," : "");
    if (route_entry_name(route))
        return phrase_format("%s in %s", name, phrase_route_place(route, goes_on).text);
    return phrase_route(name, route, goes_on);
}
