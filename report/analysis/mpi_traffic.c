#include "report/analysis/mpi_traffic.h"

#include "common/base/clock.h"
#include "report/base/figures.h"

#include <stdlib.h>

static int pair_order(const void *left, const void *right)
{
    const struct mpi_pair_row *a = *(const struct mpi_pair_row *const *)left;
    const struct mpi_pair_row *b = *(const struct mpi_pair_row *const *)right;
    int order = figure_order(b->bytes, a->bytes);
    if (!order)
        order = figure_order(b->messages, a->messages);
    return order ? order : (a > b) - (a < b);
}

static void rank_pairs(struct mpi_traffic *traffic, const struct profile *profile,
                       struct arena *arena)
{
    traffic->pairs =
        arena_array(arena, profile->sets[ROWS_MPI_PAIRS].count, sizeof *traffic->pairs);
    if (!traffic->pairs)
        return;
    FOR_EACH_ROW (mpi_pair_row, pair, profile, ROWS_MPI_PAIRS)
        traffic->pairs[traffic->pair_count++] = pair;
    qsort(traffic->pairs, traffic->pair_count, sizeof *traffic->pairs, pair_order);
}

static int communicator_order(const void *left, const void *right)
{
    const struct communicator_summary *a = left, *b = right;
    int order = figure_order(b->sum.time_ns, a->sum.time_ns);
    return order ? order : group_key_order(a->key, b->key);
}

static void sum_communicators(struct mpi_traffic *traffic, const struct profile *profile,
                              struct arena *arena)
{
    struct groups groups =
        groups_gather(profile, (struct grouping){ROWS_MPI_COMMUNICATORS, true}, arena);
    struct communicator_summary *sums = arena_array(arena, groups.count, sizeof *sums);
    if (!sums)
        return;
    for (size_t index = 0; index < groups.count; index++) {
        sums[index].key = groups.items[index].key;
        group_sum(&groups.items[index], &sums[index].sum);
    }
    qsort(sums, groups.count, sizeof *sums, communicator_order);
    traffic->communicators = sums;
    traffic->communicator_count = groups.count;
}

static int file_order(const void *left, const void *right)
{
    const struct file_summary *a = left, *b = right;
    int order = figure_order(b->time_ns, a->time_ns);
    return order ? order : name_order(a->sum.path, b->sum.path);
}

static void sum_files(struct mpi_traffic *traffic, const struct profile *profile,
                      struct arena *arena)
{
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_MPI_FILES, false}, arena);
    traffic->files = arena_array(arena, groups.count, sizeof *traffic->files);
    if (!traffic->files)
        return;
    for (; traffic->file_count < groups.count; traffic->file_count++) {
        struct file_summary *file = &traffic->files[traffic->file_count];
        group_sum(&groups.items[traffic->file_count], &file->sum);
        file->time_ns = numbers_sum(file->sum.read_ns, file->sum.write_ns);
    }
    qsort(traffic->files, traffic->file_count, sizeof *traffic->files, file_order);
}

void mpi_traffic_analyse(struct mpi_traffic *traffic, const struct profile *profile,
                         struct arena *arena)
{
    *traffic = (struct mpi_traffic){0};
    rank_pairs(traffic, profile, arena);
    sum_communicators(traffic, profile, arena);
    sum_files(traffic, profile, arena);
}

double transfers_bytes_per_s(wide_int bytes, wide_int time_ns)
{
    return time_ns > 0 ? (double)bytes * NS_PER_S / (double)time_ns : -1;
}
