#include "report/analysis/loads.h"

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

static struct load load_of(const struct rank_summary *rank)
{
    double ranks = fmax((double)rank_weight(rank->row), 1), most_mpi_ns = 0;
    struct load load = {rank->row, ranks, .wall_ns = (double)rank->row->wall_ns / ranks};
    for (size_t index = 0; index < rank->thread_count; index++) {
        const struct thread_summary *thread = &rank->by_thread[index];
        if (!thread->counts)
            continue;
        double mpi_ns = (double)thread->time.state_ns[THREAD_MPI] / ranks;
        load.threads += (double)thread->weight / ranks;
        load.mpi_ns += mpi_ns;
        load.idle_ns += (double)thread->time.state_ns[THREAD_IDLE] / ranks;
        most_mpi_ns = fmax(most_mpi_ns, mpi_ns);
    }
    load.threads = fmax(load.threads, 1);
    load.callers = most_mpi_ns > 0 ? load.mpi_ns / most_mpi_ns : 1;
    return load;
}

struct loads loads_analyse(const struct job_summary *job, struct arena *arena)
{
    struct loads loads = {arena_array(arena, job->rank_count, sizeof *loads.items), 0};
    for (; loads.items && loads.count < job->rank_count; loads.count++)
        loads.items[loads.count] = load_of(&job->ranks[loads.count]);
    return loads;
}
