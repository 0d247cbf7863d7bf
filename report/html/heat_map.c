/* Sums the traffic between ranks into a square of cells. */
#include "report/base/figures.h"
#include "report/html/parts.h"
#include "report/render/values.h"

#include <stdlib.h>

enum { MOST_CELLS_A_SIDE = 256 };

/* Its positions are the ranks or, in a folded job, the listed ranks and then all others. */
struct axis {
    const struct job_summary *job;
    int64_t positions, positions_per_cell;
    size_t cells;
};

static struct axis axis_of(const struct job_summary *job)
{
    int64_t positions = job->folded_ranks ? (int64_t)job->rank_count : job->row->ranks;
    int64_t per_cell = (positions - 1) / MOST_CELLS_A_SIDE + 1;
    return (struct axis){job, positions, per_cell, (size_t)((positions - 1) / per_cell + 1)};
}

static int compare_with_rank(const void *key, const void *item)
{
    int64_t wanted = *(const int64_t *)key, rank = ((const struct rank_summary *)item)->row->rank;
    return (wanted > rank) - (wanted < rank);
}

static size_t cell_of(const struct axis *axis, int64_t rank)
{
    const struct job_summary *job = axis->job;
    int64_t position = rank;
    if (job->folded_ranks) {
        const struct rank_summary *listed =
            bsearch(&rank, job->ranks, job->rank_count - 1, sizeof *listed, compare_with_rank);
        position = listed ? listed - job->ranks : axis->positions - 1;
    }
    return min_u64((uint64_t)(position / axis->positions_per_cell), axis->cells - 1);
}

static json_t *rank_at(const struct axis *axis, int64_t position)
{
    return value_rank(axis->job->folded_ranks ? axis->job->ranks[position].row->rank : position);
}

static json_t *axis_value(const struct axis *axis)
{
    json_t *cells = json_array();
    for (size_t cell = 0; cell < axis->cells; cell++) {
        int64_t first = (int64_t)cell * axis->positions_per_cell;
        int64_t count = (int64_t)figure_min(axis->positions_per_cell, axis->positions - first);
        cells = value_append(cells, OBJECT({"first", rank_at(axis, first)},
                                           {"last", rank_at(axis, first + count - 1)}));
    }
    return cells;
}

static json_t *sum_value(const void *item)
{
    return value_number(*(const wide_int *)item);
}

json_t *html_heat_map(const struct analysis *analysis)
{
    if (analysis->profile->sets[ROWS_MPI_PAIRS].count == 0)
        return json_null();
    struct axis axis = axis_of(&analysis_of_job(analysis)->job);
    size_t count = axis.cells * axis.cells;
    wide_int *bytes = calloc(2 * count, sizeof *bytes);
    if (!bytes)
        return NULL;
    wide_int *messages = bytes + count;
    FOR_EACH_ROW (mpi_pair_row, pair, analysis->profile, ROWS_MPI_PAIRS) {
        size_t cell = cell_of(&axis, pair->from) * axis.cells + cell_of(&axis, pair->to);
        figure_add(&bytes[cell], pair->bytes);
        figure_add(&messages[cell], pair->messages);
    }
    json_t *map = OBJECT({"axis", axis_value(&axis)}, {"bytes", ARRAY(bytes, count, sum_value)},
                         {"messages", ARRAY(messages, count, sum_value)});
    free(bytes);
    return map;
}
