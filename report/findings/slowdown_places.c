#include "report/findings/slowdown_places.h"

#include "report/findings/late_code.h"

double weight_of_bin(const struct culprit *culprit, int64_t rank, int64_t start_ns)
{
    const struct slowdown *slowdown = &culprit->diagnosis->analysis->phases.slowdown;
    if (culprit->rank != UNKNOWN && rank != culprit->rank)
        return 0;
    return span_has(slowdown->during, start_ns)   ? 1
           : span_has(slowdown->before, start_ns) ? -slowdown->scale
                                                  : 0;
}

struct stack_extra {
    int64_t stack;
    double before_ns, during_ns;
};

/* A row's sign is in its count of samples. */
static double sign_of_row(const struct sample_row *row, const void *context)
{
    (void)context;
    return (double)row->samples;
}

static void add_sample(struct samples *samples, const struct diagnosis *diagnosis, int64_t stack,
                       double ns)
{
    const struct call_path *path = code_listed_path(&run_of(diagnosis)->samples.code, stack);
    struct sample_row *row = arena_array(diagnosis->arena, 1, sizeof *row);
    if (!path || !row)
        return;
    *row = (struct sample_row){stack, .samples = ns < 0 ? -1 : 1, .time_ns = figure_of(fabs(ns))};
    ARENA_APPEND(diagnosis->arena, samples->items, samples->count,
                 (struct sample){row, SAMPLE_USEFUL, path, .is_off_cpu = false});
}

/* The slow steps are compared with the earlier ones as a late rank is with the others. With
 * `by_caller`, that names a call that only they make; otherwise the code that runs for longer. */
static struct late_code extra_code(const struct culprit *culprit, bool by_caller)
{
    struct diagnosis diagnosis = *culprit->diagnosis;
    struct analysis analysis = *run_of(&diagnosis);
    struct catalogue stacks = CATALOGUE_OF(struct stack_extra, before_ns, diagnosis.arena);
    FOR_EACH_ROW (timeline_sample_row, row, analysis.timeline.profile, ROWS_TIMELINE_SAMPLES) {
        double ns = weight_of_bin(culprit, row->rank, row->start_ns) * (double)row->time_ns;
        struct stack_extra *stack =
            ns != 0 ? catalogue_item(&stacks, &(struct stack_extra){.stack = row->stack}) : NULL;
        if (stack)
            *(ns < 0 ? &stack->before_ns : &stack->during_ns) += fabs(ns);
    }
    catalogue_close(&stacks, NULL);
    analysis.samples.samples = (struct samples){0};
    for (size_t index = 0; index < stacks.count; index++) {
        const struct stack_extra *stack = stacks.items[index];
        add_sample(&analysis.samples.samples, &diagnosis, stack->stack,
                   by_caller ? stack->during_ns : fmax(stack->during_ns - stack->before_ns, 0));
        if (by_caller)
            add_sample(&analysis.samples.samples, &diagnosis, stack->stack, -stack->before_ns);
    }
    diagnosis.analysis = &analysis;
    struct late_code code = late_code_find(&diagnosis, sign_of_row, NULL);
    code.samples = 0;
    return code;
}

static void say_code(const struct culprit *culprit, double extra_ns, struct finding *finding)
{
    struct late_code code = extra_code(culprit, false), caller = extra_code(culprit, true);
    if (!code.line || code.function_ns < extra_ns / 10)
        return;
    SAY(finding, ", above all in ");
    say_late_code(&code, finding);
    if (caller.line && caller.line->function != code.line->function &&
        caller.function_ns >= 0.8 * code.function_ns)
        SAY(finding, ", by way of %s", phrase_code_line(caller.line).text);
}

/* Callers have no bins. But most of the extra time came by the longest route, if the others took
 * less than half of it in all the run. NULL otherwise. */
static const struct route *sure_route(struct routes routes, double extra_ns)
{
    double others_ns = 0;
    for (size_t index = 1; index < routes.count; index++)
        others_ns += (double)routes.items[index].time_ns;
    return routes.count && others_ns < extra_ns / 2 ? routes.items : NULL;
}

static struct route route_of_construct(const struct analysis *run, const struct group_key *key)
{
    FOR_EACH_GROUP (construct, run->constructs)
        if (group_key_order(construct->key, key) == 0)
            return route_to_construct(&run->routes, construct->members->row);
    return route_straight_to(key->place);
}

struct site_extra {
    const char *name, *module;
    int64_t offset;
    double ns;
};

static struct route route_of_site(const struct culprit *culprit, enum row_kind kind,
                                  const struct site_extra *site)
{
    const struct analysis *run = run_of(culprit->diagnosis);
    struct group_key key = {site->name, UNKNOWN,
                            place_of(run->profile, site->module, site->offset)};
    if (kind == ROWS_TIMELINE_CONSTRUCTS)
        return route_of_construct(run, &key);
    const struct route *route =
        sure_route(routes_to_site(&run->routes, kind == ROWS_TIMELINE_IO_SITES ? SITE_IO : SITE_MPI,
                                  &key, culprit->rank, culprit->diagnosis->arena),
                   site->ns);
    return route ? *route : route_straight_to(key.place);
}

/* The rows have a name, a place, a rank and a bin, and then the time that `figure` names. */
static struct catalogue extra_by_site(const struct culprit *culprit, enum row_kind kind,
                                      size_t figure)
{
    const struct profile *profile = run_of(culprit->diagnosis)->timeline.profile;
    const struct schema *schema = profile->schemas[kind];
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const struct column *module = column_with_role(schema, ROLE_PLACE);
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    const struct column *start = column_with_role(schema, ROLE_TIME_BIN);
    struct catalogue sites = CATALOGUE_OF(struct site_extra, ns, culprit->diagnosis->arena);
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const char *row = profile_row(profile, kind, index);
        struct site_extra *site = catalogue_item(
            &sites, &(struct site_extra){*column_text(name, row), *column_text(module, row),
                                         *column_number(module + 1, row), 0});
        if (site)
            site->ns +=
                weight_of_bin(culprit, *column_number(rank, row), *column_number(start, row)) *
                (double)*(const wide_int *)(row + figure);
    }
    catalogue_close(&sites, NULL);
    return sites;
}

/* One call of a library may lead to many sites. */
struct line_extra {
    struct source_place place;
    const struct code_function *entry;

    struct route route; /* to the site with the most, which has that name */
    const char *name;
    double most_ns, ns;
};

static void say_site(const struct culprit *culprit, enum row_kind kind, size_t figure,
                     double extra_ns, struct finding *finding)
{
    struct catalogue sites = extra_by_site(culprit, kind, figure);
    struct catalogue lines = CATALOGUE_OF(struct line_extra, route, culprit->diagnosis->arena);
    const struct line_extra *most = NULL;
    for (size_t index = 0; index < sites.count; index++) {
        const struct site_extra *site = sites.items[index];
        if (!site->name || site->ns <= 0)
            continue;
        struct route route = route_of_site(culprit, kind, site);
        struct line_extra *line =
            catalogue_item(&lines, &(struct line_extra){route_place(&route), .entry = route.entry});
        if (!line)
            break;
        if (site->ns > line->most_ns)
            *line = (struct line_extra){line->place, line->entry, route,
                                        site->name,  site->ns,    line->ns};
        line->ns += site->ns;
        most = most && most->ns > line->ns ? most : line;
    }
    catalogue_close(&lines, NULL);
    if (!most || most->ns < extra_ns / 4)
        return;
    cause_is_at(finding, &most->route);
    SAY(finding, ", above all in %s",
        kind == ROWS_TIMELINE_CONSTRUCTS
            ? phrase_route_place(&most->route, false).text
            : phrase_route(phrase_keep_start(most->name, 32).text, &most->route, false).text);
}

/* Sleep is not kept by line. But the extra sleep must be at a line that has most of all of it. */
static void say_sleep(const struct culprit *culprit, double extra_ns, struct finding *finding)
{
    const struct analysis *run = run_of(culprit->diagnosis);
    const struct blocked_sites *sites = &run->samples.blocked;
    const struct blocked_site *chief = blocked_main_site(sites, culprit->rank, UNKNOWN);
    double elsewhere_ns = 0;
    for (size_t index = 0; index < sites->count; index++)
        if (sites->items[index] != chief && sites->items[index]->line)
            elsewhere_ns += (double)blocked_site_ns(sites->items[index], culprit->rank, UNKNOWN);
    if (!chief || !chief->line || elsewhere_ns > extra_ns / 2)
        return;
    const struct route *sure = sure_route(
        routes_to_sleep(&run->routes, chief, culprit->rank, culprit->diagnosis->arena), extra_ns);
    struct route route = sure ? *sure : route_straight_to(code_line_place(chief->line));
    cause_is_at(finding, &route);
    SAY(finding, ", above all in %s", phrase_route_place(&route, false).text);
}

struct phrase phrase_step(const struct diagnosis *diagnosis)
{
    const struct analysis *run = run_of(diagnosis);
    const struct slowdown *slowdown = &diagnosis->analysis->phases.slowdown;
    const struct step_site *site = slowdown->site;
    if (!site)
        return phrase_text("");
    if (slowdown->source == STEPS_OF_REGIONS) {
        const struct region_node *region = region_tree_find(&run->named_regions.tree, site->offset);
        return region ? phrase_format("the region %s", phrase_keep_ends(region->row->name, 32).text)
                      : phrase_text("");
    }
    struct group_key key = {site->name, UNKNOWN,
                            place_of(run->profile, site->module, site->offset)};
    struct phrase name = phrase_keep_start(site->name, 32);
    if (slowdown->source == STEPS_OF_OPENMP) {
        struct route route = route_of_construct(run, &key);
        return phrase_format("the %s construct in %s", name.text,
                             phrase_route_place(&route, true).text);
    }
    struct route route = route_to_site(&run->routes, SITE_MPI, &key, UNKNOWN, diagnosis->arena);
    return phrase_site_by_route(name.text, &route, true);
}

void say_place_of_extra(const struct culprit *culprit, enum thread_state state,
                        struct finding *finding)
{
    double ranks =
        culprit->rank == UNKNOWN ? (double)run_of(culprit->diagnosis)->job.present_ranks : 1;
    double extra_ns = ranks * culprit->extra.state_ns[state];
    if (state == THREAD_USEFUL)
        say_code(culprit, extra_ns, finding);
    else if (state == THREAD_BLOCKED)
        say_sleep(culprit, extra_ns, finding);
    else if (state == THREAD_IO)
        say_site(culprit, ROWS_TIMELINE_IO_SITES, offsetof(struct timeline_io_site_row, time_ns),
                 extra_ns, finding);
    else if (state == THREAD_MPI)
        say_site(culprit, ROWS_TIMELINE_MPI_CALLS, offsetof(struct timeline_mpi_call_row, time_ns),
                 extra_ns, finding);
    else if (state == THREAD_OPENMP_WAIT)
        say_site(culprit, ROWS_TIMELINE_CONSTRUCTS,
                 offsetof(struct timeline_construct_row, wait_ns), extra_ns, finding);
    place_at_cause(finding);
}
