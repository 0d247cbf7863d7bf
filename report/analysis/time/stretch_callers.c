#include "report/analysis/time/stretch_callers.h"

#include "common/sources/io/rows.h"
#include "common/sources/sleeps/rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* A call that went on evenly would hardly have so much of its work missed by the samples. */
#define LEAST_MISSED_NS 20e6
enum { MISSED_PER_SEEN = 20, NEGLIGIBLE_IS_ONE_IN = 10 };

struct path_facts {
    const struct call_path *path;
    int64_t stack;             /* one that ends there */
    double run_ns, stretch_ns; /* of useful work, there and under it */
};

struct search {
    struct profile *part;
    const struct analysis *run;
    struct span span;
    struct catalogue paths;
    struct arena *arena;
};

static struct path_facts *facts_of(struct search *search, const struct call_path *path)
{
    return path ? catalogue_item(&search->paths, &(struct path_facts){path, .stack = UNKNOWN})
                : NULL;
}

static void gather_paths(struct search *search)
{
    const struct code *code = &search->run->samples.code;
    const struct profile *profile = search->run->timeline.profile;
    FOR_EACH_ROW (stack_row, row, profile, ROWS_STACKS) {
        struct path_facts *facts = facts_of(search, code_listed_path(code, row->stack));
        if (facts)
            facts->stack = row->stack;
    }
    FOR_EACH_ROW (timeline_sample_row, row, profile, ROWS_TIMELINE_SAMPLES)
        for (struct path_facts *facts = facts_of(search, code_listed_path(code, row->stack)); facts;
             facts = facts_of(search, facts->path->caller)) {
            facts->run_ns += (double)row->time_ns;
            facts->stretch_ns += span_has(search->span, row->start_ns) ? (double)row->time_ns : 0;
        }
}

static bool is_missed(const struct path_facts *facts, double share_of_run, double seen_ns)
{
    return share_of_run * facts->run_ns >= LEAST_MISSED_NS + MISSED_PER_SEEN * seen_ns;
}

enum call_time { ANY_TIME, ONLY_WITHIN, ONLY_OUTSIDE };

/* A path is taken only while each call that it leads through does its work. */
static enum call_time time_of_path(struct search *search, const struct call_path *path)
{
    double share =
        (double)(search->span.to_ns - search->span.from_ns) / (double)search->run->timeline.end_ns;
    for (const struct path_facts *facts = facts_of(search, path); facts;
         facts = facts_of(search, facts->path->caller)) {
        if (is_missed(facts, share, facts->stretch_ns))
            return ONLY_OUTSIDE;
        if (is_missed(facts, 1 - share, facts->run_ns - facts->stretch_ns))
            return ONLY_WITHIN;
    }
    return ANY_TIME;
}

/* The callers of a site that share a route. */
struct route_bounds {
    struct source_place line;
    const struct code_function *entry;
    const struct code_line *caller;
    const char *name;

    int64_t stack;              /* of the longest of them */
    wide_int least_ns, most_ns; /* in the stretch */
};

struct bounds {
    struct route_bounds **routes;
    size_t count;
    wide_int least_ns, most_ns; /* of all of them */
};

static struct bounds bounds_of(struct search *search, struct site_callers all, bool by_samples)
{
    struct catalogue routes = CATALOGUE_OF(struct route_bounds, stack, search->arena);
    struct bounds bounds = {0};
    for (size_t index = 0; index < all.count; index++) {
        const struct site_caller *caller = &all.items[index];
        enum call_time time = by_samples ? time_of_path(search, caller->path) : ANY_TIME;
        if (time == ONLY_OUTSIDE)
            continue;
        const struct path_facts *facts = facts_of(search, caller->path);
        struct route route = route_of_caller(&search->run->routes, caller);
        struct route_bounds *own = catalogue_item(
            &routes, &(struct route_bounds){route.line, route.entry, route.caller, caller->name,
                                            .stack = facts ? facts->stack : UNKNOWN});
        if (!own)
            break;
        wide_int least_ns = time == ONLY_WITHIN ? caller->time_ns : 0;
        figure_add(&own->least_ns, least_ns);
        figure_add(&own->most_ns, caller->time_ns);
        figure_add(&bounds.least_ns, least_ns);
        figure_add(&bounds.most_ns, caller->time_ns);
    }
    catalogue_close(&routes, NULL);
    bounds.routes = (struct route_bounds **)routes.items;
    bounds.count = routes.count;
    return bounds;
}

/* `all` are the run's callers, longest first, and `time_ns` is the stretch's. A route had at least
 * the part of that which the others cannot hold. There are none unless that explains most of it. */
static struct bounds sure_routes(struct search *search, struct site_callers all, wide_int time_ns)
{
    struct bounds bounds = bounds_of(search, all, true);
    /* A call may wait throughout a stretch, and so do no work there. */
    if (bounds.most_ns < time_ns / 2 || bounds.least_ns / 2 > time_ns)
        bounds = bounds_of(search, all, false);
    wide_int spare_ns = figure_max(bounds.most_ns - time_ns, 0);
    bounds.least_ns = 0;
    for (size_t index = 0; index < bounds.count; index++) {
        struct route_bounds *own = bounds.routes[index];
        wide_int least_ns = figure_max(own->least_ns, own->most_ns - spare_ns);
        own->least_ns = own->stack == UNKNOWN ? 0 : figure_min(least_ns, time_ns - bounds.least_ns);
        bounds.least_ns += own->least_ns;
    }
    return bounds.least_ns > time_ns / 2 ? bounds : (struct bounds){0};
}

static void add_site(struct search *search, enum site_kind kind, struct caller_row row)
{
    const struct analysis *run = search->run;
    enum row_kind rows = kind == SITE_MPI ? ROWS_MPI_CALLERS : ROWS_IO_CALLERS;
    struct source_place place = place_of(run->profile, row.module, row.offset);
    struct site_callers all =
        callers_of_site(&run->samples.callers, kind, row.name, &place, row.rank, search->arena);
    wide_int time_ns = row.time_ns;
    if (all.count == 0 || time_ns <= 0)
        return;
    struct bounds sure = sure_routes(search, all, time_ns);
    row.calls = row.timed_calls = UNKNOWN;
    row.stack = UNKNOWN;
    row.time_ns = time_ns - sure.least_ns;
    /* Less is within the error of sampled callers, and would make a finding of its own. */
    if (row.time_ns > time_ns / NEGLIGIBLE_IS_ONE_IN)
        profile_add(search->part, rows, &row);
    for (size_t index = 0; index < sure.count; index++) {
        row.stack = sure.routes[index]->stack;
        row.time_ns = sure.routes[index]->least_ns;
        if (row.time_ns > 0)
            profile_add(search->part, rows, &row);
    }
}

/* Both kinds of row begin as that of an MPI call does. */
static void add_sites(struct search *search, enum site_kind kind, enum row_kind rows,
                      column_set time)
{
    _Static_assert(offsetof(struct mpi_call_row, rank) == offsetof(struct io_site_row, rank),
                   "one column divides both");
    struct groups sites = groups_gather(search->part, rows, true, search->arena);
    struct groups parts = groups_divide(sites, COLUMN(mpi_call_row, rank), search->arena);
    FOR_EACH_GROUP (part, parts) {
        struct mpi_call_row keys;
        memcpy(&keys, part->sum, offsetof(struct mpi_call_row, thread));
        add_site(search, kind,
                 (struct caller_row){keys.name, keys.module, keys.offset, .rank = keys.rank,
                                     .time_ns = group_value(part, time)});
    }
}

static int longest_first(const void *left, const void *right)
{
    return figure_order(((const struct site_caller *)right)->time_ns,
                        ((const struct site_caller *)left)->time_ns);
}

static void add_sleeps(struct search *search, const struct rank_timeline *rank)
{
    const struct analysis *run = search->run;
    int64_t number = rank->summary->row->rank;
    wide_int time_ns = span_sum(&run->timeline, rank->bins, search->span).main_ns[THREAD_BLOCKED];
    struct site_callers all = {0};
    FOR_EACH_ROW (sleep_row, row, run->profile, ROWS_SLEEPS) {
        if (row->rank != number || row->thread != 0 || state_named(row->state) != THREAD_BLOCKED)
            continue;
        const struct call_path *path = code_listed_path(&run->samples.code, row->stack);
        const struct code_line *line = code_own_line(path);
        ARENA_APPEND(search->arena, all.items, all.count,
                     (struct site_caller){row->reason, line ? code_line_place(line) : UNKNOWN_PLACE,
                                          path, .time_ns = row->time_ns});
    }
    if (all.count == 0 || time_ns <= 0)
        return;
    qsort(all.items, all.count, sizeof *all.items, longest_first);
    struct bounds sure = sure_routes(search, all, time_ns);
    for (size_t index = 0; index < sure.count; index++) {
        const struct route_bounds *own = sure.routes[index];
        if (own->least_ns > 0)
            profile_add(search->part, ROWS_SLEEPS,
                        &(struct sleep_row){own->stack, state_names[THREAD_BLOCKED].name, own->name,
                                            number, 0, UNKNOWN, own->least_ns});
    }
}

void stretch_add_callers(struct profile *part, const struct analysis *run, struct span span)
{
    struct arena arena = {0};
    struct search search = {part, run, span, CATALOGUE_OF(struct path_facts, stack, &arena),
                            &arena};
    gather_paths(&search);
    add_sites(&search, SITE_MPI, ROWS_MPI_CALLS, COLUMN(mpi_call_row, time_ns));
    add_sites(&search, SITE_IO, ROWS_IO_SITES, COLUMN(io_site_row, time_ns));
    for (size_t index = 0; index < run->timeline.rank_count; index++)
        add_sleeps(&search, &run->timeline.ranks[index]);
    catalogue_close(&search.paths, NULL);
    profile_normalize(part);
    part->out_of_memory |= arena.out_of_memory;
    arena_release(&arena);
}
