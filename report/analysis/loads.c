#include "report/analysis/loads.h"

#include "report/analysis/efficiency.h"
#include "report/base/figures.h"

#include <math.h>
#include <stdlib.h>

static int rank_against_load(const void *rank, const void *load)
{
    return figure_order(*(const int64_t *)rank, ((const struct load *)load)->row->rank);
}

struct load *loads_find(const struct loads *loads, int64_t rank)
{
    if (loads->count == 0)
        return NULL;
    return bsearch(&rank, loads->items, loads->count, sizeof *loads->items, rank_against_load);
}

static void add_threads(struct load *load, const struct thread_row *threads, size_t count)
{
    double most_mpi_ns = 0;
    for (const struct thread_row *thread = threads; thread < threads + count; thread++) {
        if (!thread_has_ledger(thread))
            continue;
        load->threads += (double)thread_weight(thread) / load->ranks;
        load->mpi_ns += (double)thread->mpi_ns / load->ranks;
        load->idle_ns += (double)thread->idle_ns / load->ranks;
        most_mpi_ns = fmax(most_mpi_ns, (double)thread->mpi_ns / load->ranks);
    }
    load->threads = fmax(load->threads, 1);
    load->callers = most_mpi_ns > 0 ? load->mpi_ns / most_mpi_ns : 1;
}

struct loads loads_analyse(const struct profile *profile, struct arena *arena)
{
    struct loads loads = {arena_array(arena, profile->sets[ROWS_RANKS].count, sizeof *loads.items),
                          0};
    if (!loads.items)
        return loads;
    const struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    size_t end = 0;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) {
        struct load *load = &loads.items[loads.count++];
        double ranks = fmax((double)rank_weight(rank), 1);
        *load = (struct load){rank, ranks, 1, 1, .wall_ns = (double)rank->wall_ns / ranks};
        size_t first = end;
        while (end < profile->sets[ROWS_THREADS].count && threads[end].rank == rank->rank)
            end++;
        if (end > first) {
            load->threads = 0;
            add_threads(load, threads + first, end - first);
        }
    }
    return loads;
}
