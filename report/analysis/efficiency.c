#include "report/analysis/efficiency.h"

#include "report/base/figures.h"

#include <math.h>
#include <stdlib.h>

/* One rank's time, or the sum of several. Each of the first four is at most the one before. */
struct capacity {
    const char *host;
    double threads;
    double outside_mpi_ns; /* times the threads, as are the rest */
    double in_parallel_ns;
    double not_waiting_ns;
    double own_ns;

    double state_ns[TIME_STATE_COUNT];
};

struct extremes {
    double elapsed_ns;
    double rank_outside_mpi_ns;
};

static struct capacity capacity_of_rank(const struct rank_summary *summary,
                                        struct extremes *longest)
{
    struct capacity rank = {.host = summary->row->host};
    double elapsed_ns = 0, most_mpi_ns = 0, most_own_ns = 0, helped_ns = 0;
    for (size_t index = 0; index < summary->thread_count; index++) {
        const struct thread_summary *thread = &summary->by_thread[index];
        if (thread_is_helper(thread->row))
            helped_ns += (double)thread->time.state_ns[THREAD_USEFUL];
        if (!thread->counts)
            continue;
        const wide_int *ns = thread->time.state_ns;
        double threads = fmax((double)thread->weight, 1);
        rank.threads += threads;
        double own_ns = (double)states_sum_ns(ns, OWN_STATES);
        rank.own_ns += own_ns;
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            rank.state_ns[state] += (double)ns[state];
        elapsed_ns = fmax(elapsed_ns, (double)thread->time.measured_ns / threads);
        most_mpi_ns = fmax(most_mpi_ns, (double)ns[THREAD_MPI] / threads);
        most_own_ns = fmax(most_own_ns, own_ns / threads);
    }
    /* A rank is not held up by MPI while one of its threads works. */
    double outside_mpi_ns = fmax(elapsed_ns - most_mpi_ns, most_own_ns);
    rank.outside_mpi_ns = rank.threads * outside_mpi_ns;
    /* The runtime's helpers work in place of the threads that wait for them. */
    helped_ns = fmin(helped_ns, rank.state_ns[THREAD_OPENMP_WAIT]);
    rank.state_ns[THREAD_OPENMP_WAIT] -= helped_ns;
    rank.state_ns[THREAD_USEFUL] += helped_ns;
    rank.own_ns += helped_ns;
    rank.not_waiting_ns =
        fmin(rank.own_ns + rank.state_ns[THREAD_OPENMP_OVERHEAD], rank.outside_mpi_ns);
    rank.in_parallel_ns =
        fmin(rank.not_waiting_ns + rank.state_ns[THREAD_OPENMP_WAIT], rank.outside_mpi_ns);
    longest->elapsed_ns = fmax(longest->elapsed_ns, elapsed_ns);
    longest->rank_outside_mpi_ns = fmax(longest->rank_outside_mpi_ns, outside_mpi_ns);
    return rank;
}

static struct capacity sum_of(const struct capacity *ranks, size_t count)
{
    struct capacity sum = {0};
    for (const struct capacity *rank = ranks; rank < ranks + count; rank++) {
        sum.threads += rank->threads;
        sum.outside_mpi_ns += rank->outside_mpi_ns;
        sum.in_parallel_ns += rank->in_parallel_ns;
        sum.not_waiting_ns += rank->not_waiting_ns;
        sum.own_ns += rank->own_ns;
        for (int state = 0; state < TIME_STATE_COUNT; state++)
            sum.state_ns[state] += rank->state_ns[state];
    }
    return sum;
}

static int by_host(const void *left, const void *right)
{
    return name_order(((const struct capacity *)left)->host,
                      ((const struct capacity *)right)->host);
}

/* The largest of the hosts' means. Negative if a rank's host is unknown. */
static double host_outside_mpi_ns(struct capacity *ranks, size_t count)
{
    qsort(ranks, count, sizeof *ranks, by_host);
    double longest_ns = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_host(&ranks[first], &ranks[end]) == 0)
            end++;
        struct capacity host = sum_of(ranks + first, end - first);
        longest_ns = fmax(longest_ns, host.outside_mpi_ns / host.threads);
    }
    return ranks[0].host ? longest_ns : -1;
}

/* Where there was no time to lose, none was lost. */
static double ratio(double part, double whole)
{
    if (part < 0 || whole < 0)
        return -1;
    return whole > 0 ? fmin(part / whole, 1) : 1;
}

/* Each state in turn is taken out of the program's own time, which leaves useful work. */
static void rate_activity(double *factors, const struct capacity *all, state_set measured)
{
    double left_ns = all->state_ns[THREAD_USEFUL];
    factors[EFFICIENCY_ACTIVITY] = measured & OPTIONAL_STATES ? ratio(left_ns, all->own_ns) : -1;
    for (int factor = EFFICIENCY_UNKNOWN; factor >= EFFICIENCY_IO; factor--) {
        enum thread_state state = efficiency_state(factor);
        double before_ns = left_ns + all->state_ns[state];
        factors[factor] = state_is_in(state, measured) ? ratio(left_ns, before_ns) : -1;
        left_ns = before_ns;
    }
}

struct efficiency efficiency_of(const struct rank_summary *ranks, size_t rank_count,
                                state_set measured, struct arena *arena)
{
    struct capacity *capacities = arena_array(arena, rank_count, sizeof *capacities);
    struct extremes longest = {0};
    size_t count = 0;
    for (size_t index = 0; capacities && index < rank_count; index++) {
        capacities[count] = capacity_of_rank(&ranks[index], &longest);
        count += capacities[count].threads > 0;
    }
    if (count == 0 || longest.elapsed_ns <= 0) {
        struct efficiency unknown;
        for (int factor = 0; factor < EFFICIENCY_FACTOR_COUNT; factor++)
            unknown.factors[factor] = -1;
        return unknown;
    }

    struct capacity all = sum_of(capacities, count);
    double mean_ns = all.outside_mpi_ns / all.threads;
    double host_ns = host_outside_mpi_ns(capacities, count);
    struct efficiency efficiency = {{
        [EFFICIENCY_PARALLEL] =
            ratio(all.state_ns[THREAD_USEFUL] / all.threads, longest.elapsed_ns),
        [EFFICIENCY_MPI] = ratio(mean_ns, longest.elapsed_ns),
        [EFFICIENCY_MPI_LOAD_BALANCE] = ratio(mean_ns, longest.rank_outside_mpi_ns),
        [EFFICIENCY_BETWEEN_HOSTS] = ratio(mean_ns, host_ns),
        [EFFICIENCY_WITHIN_HOSTS] = ratio(host_ns, longest.rank_outside_mpi_ns),
        [EFFICIENCY_MPI_COMMUNICATION] = ratio(longest.rank_outside_mpi_ns, longest.elapsed_ns),
        [EFFICIENCY_OPENMP] = ratio(all.own_ns, all.outside_mpi_ns),
        [EFFICIENCY_OPENMP_SERIAL] = ratio(all.in_parallel_ns, all.outside_mpi_ns),
        [EFFICIENCY_OPENMP_LOAD_BALANCE] = ratio(all.not_waiting_ns, all.in_parallel_ns),
        [EFFICIENCY_OPENMP_SCHEDULING] = ratio(all.own_ns, all.not_waiting_ns),
    }};
    rate_activity(efficiency.factors, &all, measured);
    return efficiency;
}

void efficiency_keep_within_ranks(struct efficiency *efficiency)
{
    for (int factor = 0; factor < EFFICIENCY_OPENMP; factor++)
        efficiency->factors[factor] = -1;
}
