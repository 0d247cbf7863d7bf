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

static struct communicator_summary sum_communicator(const struct group *group)
{
    struct communicator_summary sum = {.key = group->key};
    for (size_t index = 0; index < group->count; index++) {
        const struct mpi_communicator_row *row = group->members[index].row;
        figure_add(&sum.calls, row->calls);
        figure_add(&sum.time_ns, row->time_ns);
        figure_add(&sum.bytes_sent, row->bytes_sent);
        figure_add(&sum.bytes_received, row->bytes_received);
    }
    return sum;
}

static int communicator_order(const void *left, const void *right)
{
    const struct communicator_summary *a = left, *b = right;
    int order = figure_order(b->time_ns, a->time_ns);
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
    for (size_t index = 0; index < groups.count; index++)
        sums[index] = sum_communicator(&groups.items[index]);
    qsort(sums, groups.count, sizeof *sums, communicator_order);
    traffic->communicators = sums;
    traffic->communicator_count = groups.count;
}

static void add_transfers(struct transfers *sum, struct transfers part)
{
    figure_add(&sum->calls, part.calls);
    figure_add(&sum->bytes, part.bytes);
    figure_add(&sum->time_ns, part.time_ns);
}

static struct file_summary sum_file(const struct group *group)
{
    struct file_summary sum = {.path = group->key->name};
    for (size_t index = 0; index < group->count; index++) {
        const struct mpi_file_row *row = group->members[index].row;
        add_transfers(&sum.reads, (struct transfers){row->reads, row->bytes_read, row->read_ns});
        add_transfers(&sum.writes,
                      (struct transfers){row->writes, row->bytes_written, row->write_ns});
    }
    sum.time_ns = sum.reads.time_ns;
    figure_add(&sum.time_ns, sum.writes.time_ns);
    return sum;
}

static int file_order(const void *left, const void *right)
{
    const struct file_summary *a = left, *b = right;
    int order = figure_order(b->time_ns, a->time_ns);
    return order ? order : name_order(a->path, b->path);
}

static void sum_files(struct mpi_traffic *traffic, const struct profile *profile,
                      struct arena *arena)
{
    struct groups groups = groups_gather(profile, (struct grouping){ROWS_MPI_FILES, false}, arena);
    traffic->files = arena_array(arena, groups.count, sizeof *traffic->files);
    if (!traffic->files)
        return;
    for (; traffic->file_count < groups.count; traffic->file_count++)
        traffic->files[traffic->file_count] = sum_file(&groups.items[traffic->file_count]);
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

double transfers_bytes_per_s(const struct transfers *transfers)
{
    if (transfers->time_ns <= 0)
        return -1;
    return (double)transfers->bytes * NS_PER_S / (double)transfers->time_ns;
}
