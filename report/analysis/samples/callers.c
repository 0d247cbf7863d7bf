#include "report/analysis/samples/callers.h"

#include "common/sources/last_stacks/rows.h"
#include "common/sources/samples/stacks.h"
#include "report/base/figures.h"

#include <stdlib.h>

static wide_int whole_ns(const struct site_caller *caller)
{
    return numbers_sum(caller->time_ns, caller->before_init_ns);
}

static int site_order(const struct site_caller *a, const struct site_caller *b)
{
    int order = name_order(a->name, b->name);
    return order ? order : place_order(&a->site, &b->site);
}

static int by_site_and_rank(const void *left, const void *right)
{
    const struct site_caller *a = left, *b = right;
    int order = site_order(a, b);
    return order ? order : figure_order(a->rank, b->rank);
}

static int path_order(const struct call_path *a, const struct call_path *b)
{
    for (; a && b && a->line == b->line; a = a->caller)
        b = b->caller;
    return code_line_order(a ? a->line : NULL, b ? b->line : NULL);
}

static int longest_first(const void *left, const void *right)
{
    const struct site_caller *a = left, *b = right;
    int order = figure_order(whole_ns(b), whole_ns(a));
    if (!order)
        order = site_order(a, b);
    return order ? order : path_order(a->path, b->path);
}

static int by_rank(const void *rank, const void *last)
{
    return figure_order(*(const int64_t *)rank, ((const struct last_stack_row *)last)->rank);
}

/* A call that never returned has no stack of its own, but its thread was last seen there. */
static int64_t stack_of(const struct profile *profile, const struct caller_row *row)
{
    if (row->stack != UNKNOWN || row->rank == OTHER_RANKS)
        return row->stack;
    const struct last_stack_row *rows = profile->sets[ROWS_LAST_STACKS].rows;
    size_t count = profile->sets[ROWS_LAST_STACKS].count;
    int64_t found = UNKNOWN;
    for (size_t at = first_not_before(&row->rank, rows, count, sizeof *rows, by_rank);
         at < count && rows[at].rank == row->rank; at++) {
        const struct stack_row *last = stack_find(profile, rows[at].stack);
        if (rows[at].is_old || !last || last->module != row->module || last->offset != row->offset)
            continue;
        if (found != UNKNOWN && found != last->stack)
            return UNKNOWN;
        found = last->stack;
    }
    return found;
}

static struct site_callers gather_kind(const struct code *code, enum row_kind kind,
                                       struct arena *arena)
{
    const struct profile *profile = code->profile;
    struct site_callers all = {
        .items = arena_array(arena, profile->sets[kind].count, sizeof *all.items)};
    if (!all.items)
        return all;
    FOR_EACH_ROW (caller_row, row, profile, kind)
        all.items[all.count++] = (struct site_caller){
            .name = row->name,
            .site = place_of(profile, row->module, row->offset),
            .path = code_listed_path(code, stack_of(profile, row)),
            .rank = row->rank,
            .time_ns = row->time_ns,
            .before_init_ns = figure_max(row->before_init_ns, 0),
            .calls = row->calls,
            .estimated = row->calls == UNKNOWN || row->timed_calls < row->calls};
    qsort(all.items, all.count, sizeof *all.items, by_site_and_rank);
    return all;
}

struct caller_index callers_gather(const struct code *code, struct arena *arena)
{
    return (struct caller_index){{[SITE_MPI] = gather_kind(code, ROWS_MPI_CALLERS, arena),
                                  [SITE_IO] = gather_kind(code, ROWS_IO_CALLERS, arena)}};
}

static struct catalogue sums_open(struct arena *arena)
{
    return CATALOGUE_OF(struct site_caller, time_ns, arena);
}

static void sums_add(struct catalogue *sums, const struct site_caller *part, int64_t rank)
{
    struct site_caller *sum = catalogue_item(
        sums,
        &(struct site_caller){.name = part->name, .site = part->site, part->path, .rank = rank});
    if (!sum)
        return;
    figure_add(&sum->time_ns, part->time_ns);
    figure_add(&sum->before_init_ns, part->before_init_ns);
    figure_add(&sum->calls, part->calls);
    sum->estimated |= part->estimated;
}

static struct site_callers sums_close(struct catalogue *sums)
{
    catalogue_close(sums, longest_first);
    struct site_callers callers = {
        .items = arena_array(sums->arena, sums->count, sizeof *callers.items)};
    for (; callers.items && callers.count < sums->count; callers.count++) {
        const struct site_caller *sum = sums->items[callers.count];
        callers.items[callers.count] = *sum;
        figure_add(&callers.time_ns, sum->time_ns);
        figure_add(&callers.before_init_ns, sum->before_init_ns);
    }
    return callers;
}

struct site_callers callers_of_site(const struct caller_index *index, enum site_kind kind,
                                    const char *name, const struct source_place *site, int64_t rank,
                                    struct arena *arena)
{
    const struct site_callers *all = &index->of_kind[kind];
    struct site_caller wanted = {.name = name, .site = *site, .rank = rank};
    struct catalogue sums = sums_open(arena);
    for (size_t at =
             first_not_before(&wanted, all->items, all->count, sizeof wanted, by_site_and_rank);
         at < all->count && site_order(&wanted, &all->items[at]) == 0 &&
         (rank == UNKNOWN || all->items[at].rank == rank);
         at++)
        sums_add(&sums, &all->items[at], rank);
    return sums_close(&sums);
}

struct site_callers callers_of_blocked_site(const struct blocked_site *site, int64_t rank,
                                            struct arena *arena)
{
    struct site_caller part = {.name = site->reason,
                               .site = site->line ? code_line_place(site->line) : UNKNOWN_PLACE,
                               .calls = UNKNOWN,
                               .estimated = true};
    struct catalogue sums = sums_open(arena);
    for (size_t index = 0; index < site->stack_count; index++) {
        part.path = site->stacks[index].path;
        part.time_ns = site->stacks[index].time_ns;
        if (rank == UNKNOWN || site->stacks[index].rank == rank)
            sums_add(&sums, &part, rank);
    }
    return sums_close(&sums);
}

/* A stack starts with the site's own function, under any wrappers from a library's header, unless
 * that function jumped to MPI and so left no frame. */
const struct call_path *path_above_site(const struct source_place *site,
                                        const struct call_path *path)
{
    const struct call_path *own = path;
    while (own && own->line->function->is_library && own->inlined)
        own = own->caller;
    return own && own->line->function->name == site->function ? own->caller : path;
}

struct site_callers callers_above_sites(const struct caller_index *index, enum site_kind kind,
                                        const struct call_path *unknown, struct arena *arena)
{
    const struct site_callers *all = &index->of_kind[kind];
    struct catalogue sums = sums_open(arena);
    for (size_t at = 0; at < all->count; at++) {
        struct site_caller part = all->items[at];
        part.path = part.path ? path_above_site(&part.site, part.path) : unknown;
        sums_add(&sums, &part, UNKNOWN);
    }
    return sums_close(&sums);
}

double caller_share(const struct site_callers *callers, const struct site_caller *caller)
{
    wide_int all_ns = numbers_sum(callers->time_ns, callers->before_init_ns);
    return all_ns > 0 ? (double)whole_ns(caller) / (double)all_ns : 1 / (double)callers->count;
}
