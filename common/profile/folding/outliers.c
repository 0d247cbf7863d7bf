#include "common/profile/folding/outliers.h"

#include "common/profile/rows/job_rows.h"

static bool leads(struct outlier a, struct outlier b)
{
    return a.score != b.score ? a.score < b.score : a.rank < b.rank;
}

static void offer(struct outlier_end *end, struct outlier candidate)
{
    for (int64_t place = 0; place < end->count; place++) {
        struct outlier holder = end->leaders[place];
        if (leads(candidate, holder)) {
            end->leaders[place] = candidate;
            candidate = holder;
        }
    }
    if (end->count < OUTLIERS_PER_END)
        end->leaders[end->count++] = candidate;
}

static void add_state(wide_int figures[OUTLIER_FIGURE_COUNT], const struct thread_state_row *row)
{
    /* 0 for a state that has no figure. */
    static const enum outlier_figure by_state[SAMPLE_STATE_COUNT + 1] = {
        [THREAD_USEFUL] = BY_USEFUL,
        [THREAD_MPI] = BY_MPI,
        [THREAD_OPENMP_WAIT] = BY_OPENMP_WAIT,
        [THREAD_IO] = BY_IO,
        [THREAD_OFFLOAD] = BY_OFFLOAD,
        [THREAD_BLOCKED] = BY_BLOCKED,
        [THREAD_UNKNOWN] = BY_BLOCKED,
        [THREAD_CPU_WAIT] = BY_CPU_WAIT,
        [THREAD_IDLE] = BY_IDLE};
    enum outlier_figure figure = by_state[state_named(row->state)];
    if (figure)
        figures[figure] = numbers_sum(figures[figure], row->time_ns);
    wide_int *outside_ns = &figures[BY_OUTSIDE_MPI];
    if (figure == BY_MPI && row->thread == 0)
        *outside_ns = *outside_ns > row->time_ns ? *outside_ns - row->time_ns : 0;
}

static int64_t finest_bin_ns(const struct profile *profile)
{
    int64_t finest_ns = 0;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        int64_t width_ns = row_set_bin_ns(&profile->sets[kind], profile->schemas[kind]);
        finest_ns = width_ns > 0 && (!finest_ns || width_ns < finest_ns) ? width_ns : finest_ns;
    }
    return finest_ns;
}

void outliers_add(struct outliers *outliers, const struct profile *profile)
{
    outliers->bin_ns = (int64_t)max_u64(outliers->bin_ns, finest_bin_ns(profile));
    const struct thread_row *threads = profile->sets[ROWS_THREADS].rows;
    const struct thread_state_row *states = profile->sets[ROWS_THREAD_STATES].rows;
    size_t next = 0, thread_count = profile->sets[ROWS_THREADS].count;
    size_t next_state = 0, state_count = profile->sets[ROWS_THREAD_STATES].count;
    FOR_EACH_ROW (rank_row, row, profile, ROWS_RANKS) {
        wide_int figures[OUTLIER_FIGURE_COUNT] = {[BY_RANK_NUMBER] = row->rank,
                                                  [BY_WALL] = row->wall_ns,
                                                  [BY_PEAK_MEMORY] = row->peak_rss_bytes,
                                                  [BY_OUTSIDE_MPI] = UNKNOWN,
                                                  [BY_BEFORE_INIT] = row->before_init_ns};
        for (; next < thread_count && threads[next].rank == row->rank; next++) {
            figures[BY_THREADS]++;
            if (threads[next].thread == 0)
                figures[BY_OUTSIDE_MPI] = row->wall_ns;
        }
        for (; next_state < state_count && states[next_state].rank == row->rank; next_state++)
            add_state(figures, &states[next_state]);
        for (size_t figure = 0; figure < OUTLIER_FIGURE_COUNT; figure++) {
            if (figures[figure] == UNKNOWN)
                continue;
            offer(&outliers->ends[2 * figure], (struct outlier){figures[figure], row->rank});
            offer(&outliers->ends[2 * figure + 1], (struct outlier){-figures[figure], row->rank});
        }
        outliers->ranks++;
    }
}

void outliers_merge(struct outliers *into, const struct outliers *other)
{
    into->ranks += other->ranks;
    into->bin_ns = (int64_t)max_u64(into->bin_ns, other->bin_ns);
    for (int end = 0; end < OUTLIER_ENDS; end++)
        for (int64_t place = 0; place < other->ends[end].count; place++)
            offer(&into->ends[end], other->ends[end].leaders[place]);
}

struct listed_ranks outliers_list(const struct outliers *outliers, uint64_t detail_ranks)
{
    struct listed_ranks listed = {.bin_ns = outliers->bin_ns};
    if ((uint64_t)outliers->ranks <= detail_ranks)
        return listed;
    for (int place = 0; place < OUTLIERS_PER_END; place++)
        for (int end = 0;
             end < OUTLIER_ENDS && (place == 0 || (uint64_t)listed.count < detail_ranks); end++) {
            int64_t rank = outliers->ends[end].leaders[place].rank;
            if (place < outliers->ends[end].count &&
                (listed.count == 0 || !rank_is_listed(&listed, rank)))
                listed.ranks[listed.count++] = rank;
        }
    return listed;
}

bool rank_is_listed(const struct listed_ranks *listed, int64_t rank)
{
    for (int64_t index = 0; index < listed->count; index++)
        if (listed->ranks[index] == rank)
            return true;
    return listed->count == 0;
}
