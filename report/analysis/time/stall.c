#include "report/analysis/time/stall.h"

#include "common/profile/state/selective.h"
#include "report/base/figures.h"

#include <math.h>

double rank_unseen_ns(const struct analysis *run, const struct rank_row *rank)
{
    /* Each rank dumps when it chooses. */
    if (strcmp(run->job.row->end, END_DUMP) == 0)
        return 0;
    return (double)figure_max(run->job.run_ns - rank_run_ns(rank), 0);
}

/* A program may poll for a rare message in every step, from its start to its end. */
static bool only_polls(const struct analysis *run, const struct load *load, double elapsed_ns)
{
    const struct timeline *timeline = &run->timeline;
    if (!timeline->bin_count)
        return load->mpi_ns >= elapsed_ns / 2;
    double end_ns = (double)timeline->end_ns - rank_unseen_ns(run, load->row);
    struct span span = {(int64_t)figure_of(end_ns - elapsed_ns / 2), timeline->end_ns};
    struct timeline_bin sum =
        span_sum(timeline, timeline->ranks[load - run->loads.items].bins, span);
    return sum.bytes_sent <= 0 && sum.bytes_received <= 0 &&
           (double)sum.state_ns[THREAD_MPI] >= elapsed_ns / 4;
}

bool last_call_is_waiting(const struct analysis *run, const struct last_call_row *call)
{
    const struct load *load = call ? loads_find(&run->loads, call->rank) : NULL;
    if (!load || strcmp(call->stance, "after") == 0)
        return false;
    return strcmp(call->stance, "polling") != 0 || only_polls(run, load, (double)call->elapsed_ns);
}

/* The time in MPI_Finalize is after the rank's run. */
static double quiet_ns(const struct analysis *run, const struct last_call_row *call)
{
    bool has_moved_on = strcmp(call->stance, "polling") == 0 && !last_call_is_waiting(run, call);
    return has_moved_on || strcmp(call->name, "MPI_Finalize") == 0
               ? 0
               : (double)figure_max(call->elapsed_ns, 0);
}

/* A rank has stood still for as long as its liveliest thread. Another may listen for ever. */
static void find_in_mpi(const struct analysis *run, struct stall *stall)
{
    const struct last_call_row *calls = run->profile->sets[ROWS_LAST_CALLS].rows;
    size_t count = run->profile->sets[ROWS_LAST_CALLS].count;
    double least_ns = INFINITY;
    for (size_t next = 0; next < count;) {
        const struct last_call_row *latest = &calls[next];
        for (; next < count && calls[next].rank == latest->rank; next++)
            latest = quiet_ns(run, &calls[next]) < quiet_ns(run, latest) ? &calls[next] : latest;
        const struct load *load = loads_find(&run->loads, latest->rank);
        if (!load)
            continue;
        double unseen_ns = rank_unseen_ns(run, load->row), ns = unseen_ns + quiet_ns(run, latest);
        stall->ns = fmax(stall->ns, last_call_is_waiting(run, latest) ? ns : unseen_ns);
        least_ns = fmin(least_ns, ns);
    }
    stall->is_of_all = least_ns >= stall->ns / 2;
}

/* Nothing keeps when a wait in OpenMP began, but the steps end there. */
static double in_teams_ns(const struct analysis *run)
{
    const struct phases *phases = &run->phases;
    if (!phases->count || phases->items[phases->count - 1].kind != PHASE_PAUSE)
        return 0;
    const struct phase *last = &phases->items[phases->count - 1];
    double ns = (double)(last->span.to_ns - last->span.from_ns);
    return (double)last->sum.state_ns[THREAD_OPENMP_WAIT] >= ns / 2 ? ns : 0;
}

struct stall stall_find(const struct analysis *run)
{
    struct stall stall = {0};
    if (!job_has_ended(&run->job)) {
        find_in_mpi(run, &stall);
        if (in_teams_ns(run) > 2 * stall.ns)
            stall = (struct stall){in_teams_ns(run), .is_of_all = true, .is_in_teams = true};
        if (run->job.ages_differ)
            stall.ns = fmax(stall.ns, (double)(run->job.run_ns - run->job.common_ns));
    }
    wide_int end_ns = run->timeline.bin_count ? run->timeline.end_ns : run->job.run_ns;
    stall.ns = fmin(stall.ns, (double)end_ns);
    stall.from_ns = (int64_t)figure_min(figure_of((double)end_ns - stall.ns), INT64_MAX);
    return stall;
}
