#include "report/analysis/samples/sleeps.h"

#include "common/sources/sleeps/rows.h"
#include "report/base/figures.h"

#include <stdlib.h>

static int by_thread(const void *left, const void *right)
{
    const struct blocked_thread *a = left, *b = right;
    int order = figure_order(a->rank, b->rank);
    return order ? order : figure_order(a->thread, b->thread);
}

/* A thread may have come to the line by several stacks. */
static void join_threads(struct blocked_site *site)
{
    struct blocked_thread *threads = site->threads;
    qsort(threads, site->thread_count, sizeof *threads, by_thread);
    size_t last = 0;
    for (size_t index = 1; index < site->thread_count; index++)
        if (by_thread(&threads[last], &threads[index]) == 0)
            figure_add(&threads[last].time_ns, threads[index].time_ns);
        else
            threads[++last] = threads[index];
    site->thread_count = last + 1;
}

static void spread_over_ranks(struct blocked_site *site, const struct profile *profile)
{
    size_t next = 0;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) {
        wide_int time_ns = 0;
        for (; next < site->thread_count && site->threads[next].rank == rank->rank; next++)
            figure_add(&time_ns, site->threads[next].time_ns);
        spread_add_rank(&site->over_ranks, profile, rank->rank, time_ns);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct blocked_site *a = left, *b = right;
    int order = figure_order(b->time_ns, a->time_ns);
    if (!order)
        order = code_line_order(a->line, b->line);
    return order ? order : name_order(a->reason, b->reason);
}

struct blocked_sites blocked_sites_list(const struct code *code, struct arena *arena)
{
    struct catalogue sites = CATALOGUE_OF(struct blocked_site, time_ns, arena);
    FOR_EACH_ROW (sleep_row, row, code->profile, ROWS_SLEEPS) {
        if (state_named(row->state) != THREAD_BLOCKED)
            continue;
        const struct call_path *path = code_listed_path(code, row->stack);
        const struct code_line *line = code_own_line(path);
        struct blocked_site *site =
            catalogue_item(&sites, &(struct blocked_site){.line = line, .reason = row->reason});
        if (!site)
            break;
        figure_add(&site->time_ns, row->time_ns);
        ARENA_APPEND(arena, site->threads, site->thread_count,
                     (struct blocked_thread){row->rank, row->thread, row->time_ns});
        ARENA_APPEND(arena, site->stacks, site->stack_count,
                     (struct blocked_stack){row->rank, path, row->time_ns});
    }
    catalogue_close(&sites, longest_first);
    for (size_t index = 0; !arena->out_of_memory && index < sites.count; index++) {
        join_threads(sites.items[index]);
        spread_over_ranks(sites.items[index], code->profile);
    }
    return (struct blocked_sites){(struct blocked_site **)sites.items, sites.count};
}

wide_int blocked_site_ns(const struct blocked_site *site, int64_t rank, int64_t thread)
{
    wide_int time_ns = 0;
    size_t index = first_not_before(&(struct blocked_thread){rank, UNKNOWN, 0}, site->threads,
                                    site->thread_count, sizeof *site->threads, by_thread);
    for (; index < site->thread_count && (rank == UNKNOWN || site->threads[index].rank == rank);
         index++)
        if (thread == UNKNOWN || site->threads[index].thread == thread)
            figure_add(&time_ns, site->threads[index].time_ns);
    return time_ns;
}

const struct blocked_site *blocked_main_site(const struct blocked_sites *sites, int64_t rank,
                                             int64_t thread)
{
    const struct blocked_site *longest = NULL;
    wide_int longest_ns = 0;
    for (size_t index = 0; index < sites->count; index++) {
        const struct blocked_site *site = sites->items[index];
        bool is_known = site->line || name_order(site->reason, STOPPED_REASON) == 0;
        wide_int time_ns = is_known ? blocked_site_ns(site, rank, thread) : 0;
        if (time_ns > longest_ns) {
            longest = site;
            longest_ns = time_ns;
        }
    }
    return longest;
}

const char *blocked_reason_words(const char *reason)
{
#define NAME_AND_WORDS(reason, name, words) {name, words},
    static const char *const reasons[][2] = {SLEEP_REASONS(NAME_AND_WORDS)};
    for (size_t index = 0; index < COUNT_OF(reasons); index++)
        if (name_order(reason, reasons[index][0]) == 0)
            return reasons[index][1];
    return reason ? "unknown" : "";
}
