#include "report/analysis/time/stretch_callers.h"

#include "common/sources/io/rows.h"
#include "common/sources/sleeps/rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

/* A call that went on evenly would hardly have so much of its work missed by the samples. */
#define LEAST_MISSED_NS 20e6
enum { MISSED_PER_SEEN = 20, MOST_TRIED_CALLERS = 8 };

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

/* Whether the path leads through a call that does much work, and hardly any in the stretch. */
static bool is_of_other_time(struct search *search, const struct call_path *path)
{
    double share =
        (double)(search->span.to_ns - search->span.from_ns) / (double)search->run->timeline.end_ns;
    for (const struct path_facts *facts = facts_of(search, path); facts;
         facts = facts_of(search, facts->path->caller))
        if (share * facts->run_ns >= LEAST_MISSED_NS + MISSED_PER_SEEN * facts->stretch_ns)
            return true;
    return false;
}

/* All of them, if the ones that the samples leave are too short to hold the stretch's time. */
static struct site_callers possible_callers(struct search *search, struct site_callers all,
                                            wide_int time_ns)
{
    struct site_callers left = {0};
    for (size_t index = 0; index < all.count; index++)
        if (!is_of_other_time(search, all.items[index].path)) {
            ARENA_APPEND(search->arena, left.items, left.count, all.items[index]);
            figure_add(&left.time_ns, all.items[index].time_ns);
        }
    return left.time_ns >= time_ns / 2 ? left : all;
}

static wide_int time_by_same_route(const struct search *search, const struct site_callers *callers,
                                   const struct site_caller *example)
{
    struct route wanted = route_of_caller(&search->run->routes, example);
    wide_int time_ns = 0;
    for (size_t index = 0; index < callers->count; index++) {
        const struct site_caller *caller = &callers->items[index];
        struct route route = route_of_caller(&search->run->routes, caller);
        if (caller->name == example->name && routes_find(&(struct routes){&wanted, 1}, &route) == 0)
            figure_add(&time_ns, caller->time_ns);
    }
    return time_ns;
}

struct sure_caller {
    int64_t stack;
    const char *name;
    wide_int time_ns; /* 0 if no caller is sure to have had most */
};

/* `all` are those of the whole run, and `time_ns` is the stretch's. */
static struct sure_caller sure_caller_of(struct search *search, struct site_callers all,
                                         wide_int time_ns)
{
    struct site_callers callers = possible_callers(search, all, time_ns);
    for (size_t index = 0; index < min_u64(callers.count, MOST_TRIED_CALLERS); index++) {
        const struct site_caller *caller = &callers.items[index];
        const struct path_facts *facts = facts_of(search, caller->path);
        wide_int least_ns =
            time_ns - (callers.time_ns - time_by_same_route(search, &callers, caller));
        if (facts && facts->stack != UNKNOWN && least_ns > time_ns / 2)
            return (struct sure_caller){facts->stack, caller->name, least_ns};
    }
    return (struct sure_caller){UNKNOWN, NULL, 0};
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
    struct sure_caller sure = sure_caller_of(search, all, time_ns);
    row.calls = row.timed_calls = UNKNOWN;
    row.stack = UNKNOWN;
    row.time_ns = time_ns - sure.time_ns;
    if (row.time_ns > 0)
        profile_add(search->part, rows, &row);
    row.stack = sure.stack;
    row.time_ns = sure.time_ns;
    if (row.time_ns > 0)
        profile_add(search->part, rows, &row);
}

/* Both kinds of row begin as that of an MPI call does. */
static void add_sites(struct search *search, enum site_kind kind, enum row_kind rows,
                      column_set time)
{
    _Static_assert(offsetof(struct mpi_call_row, rank) == offsetof(struct io_site_row, rank), "");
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
        figure_add(&all.time_ns, row->time_ns);
    }
    if (all.count == 0 || time_ns <= 0)
        return;
    qsort(all.items, all.count, sizeof *all.items, longest_first);
    struct sure_caller sure = sure_caller_of(search, all, time_ns);
    if (sure.time_ns > 0)
        profile_add(search->part, ROWS_SLEEPS,
                    &(struct sleep_row){sure.stack, state_names[THREAD_BLOCKED].name, sure.name,
                                        number, 0, UNKNOWN, sure.time_ns});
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
