#include "tests/programs/scale/constructed_bins.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/samples/rows.h"
#include "common/sources/timeline/records.h"

enum { KEPT_OF_A_KIND = TOP_LIST_ITEMS / 3 };

struct axis {
    int64_t rank, width_ns, bins;
};

static struct axis axis_of_run(const struct rank_row *rank, int extra_bits)
{
    int64_t width_ns = INT64_C(1) << FIRST_WIDTH_BITS;
    while (rank->wall_ns / width_ns >= MOST_BINS)
        width_ns *= 2;
    width_ns <<= extra_bits;
    return (struct axis){rank->rank, width_ns, (int64_t)(rank->wall_ns / width_ns) + 1};
}

static wide_int part(wide_int total, struct axis axis, int64_t bin)
{
    return total * (bin + 1) / axis.bins - total * bin / axis.bins;
}

static void add_fine_bin(struct profile *profile, struct axis axis, int64_t bin)
{
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES)
        profile_add(profile, ROWS_TIMELINE_STATES,
                    &(struct timeline_state_row){axis.rank, row->thread ? UNKNOWN : 0, row->state,
                                                 bin * axis.width_ns, axis.width_ns,
                                                 part(row->time_ns, axis, bin)});
    profile_add(profile, ROWS_TIMELINE_BYTES,
                &(struct timeline_bytes_row){axis.rank, bin * axis.width_ns, axis.width_ns, 80, 80,
                                             .rss_bytes = 1 << 30});
}

static bool is_kept(const struct profile *profile, enum row_kind kind, const void *row,
                    int64_t turn)
{
    size_t index = (size_t)((const char *)row - (const char *)profile->sets[kind].rows) /
                   profile->schemas[kind]->row_bytes;
    return (index + (size_t)turn) % profile->sets[kind].count < KEPT_OF_A_KIND;
}

static void add_calls(struct profile *profile, struct axis axis, int64_t bin)
{
    struct timeline_mpi_call_row rest = {
        1, NULL, NULL, UNKNOWN, axis.rank, UNKNOWN, bin * axis.width_ns, .width_ns = axis.width_ns};
    FOR_EACH_ROW (mpi_call_row, row, profile, ROWS_MPI_CALLS) {
        wide_int ns = part(row->time_ns, axis, bin), calls = part(row->calls, axis, bin);
        if (is_kept(profile, ROWS_MPI_CALLS, row, axis.rank + bin)) {
            profile_add(profile, ROWS_TIMELINE_MPI_CALLS,
                        &(struct timeline_mpi_call_row){0, row->name, row->module, row->offset,
                                                        axis.rank, 0, rest.start_ns, rest.width_ns,
                                                        ns, .calls = calls});
        } else {
            rest.time_ns += ns;
            rest.calls += calls;
        }
    }
    if (rest.time_ns)
        profile_add(profile, ROWS_TIMELINE_MPI_CALLS, &rest);
}

static void add_waits_and_samples(struct profile *profile, struct axis axis, int64_t bin)
{
    int64_t start_ns = bin * axis.width_ns;
    FOR_EACH_ROW (mpi_wait_row, row, profile, ROWS_MPI_WAITS)
        if (is_kept(profile, ROWS_MPI_WAITS, row, axis.rank + bin))
            profile_add(profile, ROWS_TIMELINE_MPI_WAITS,
                        &(struct timeline_mpi_wait_row){
                            0, row->name, row->module, row->offset, axis.rank, row->role,
                            row->manner, row->peer, row->size, row->least_bytes, start_ns,
                            axis.width_ns, .time_ns = part(row->time_ns, axis, bin)});
    FOR_EACH_ROW (sample_row, row, profile, ROWS_SAMPLES)
        if (is_kept(profile, ROWS_SAMPLES, row, axis.rank + bin))
            profile_add(profile, ROWS_TIMELINE_SAMPLES,
                        &(struct timeline_sample_row){0, row->stack, axis.rank, 0, start_ns,
                                                      axis.width_ns,
                                                      part(row->time_ns, axis, bin)});
}

void constructed_add_bins(struct profile *profile)
{
    const struct rank_row *rank = profile->sets[ROWS_RANKS].rows;
    struct axis fine = axis_of_run(rank, 0), coarse = axis_of_run(rank, COARSE_BITS);
    int64_t wall_ns = (int64_t)rank->wall_ns;
    profile_add(profile, ROWS_TIMELINE_CLOCKS,
                &(struct timeline_clock_row){rank->rank, 0, wall_ns, 0, 1, wall_ns, wall_ns});
    for (int64_t bin = 0; bin < fine.bins; bin++)
        add_fine_bin(profile, fine, bin);
    for (int64_t bin = 0; bin < coarse.bins; bin++) {
        FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES)
            if (state_named(row->state) == THREAD_USEFUL)
                profile_add(profile, ROWS_TIMELINE_THREADS,
                            &(struct timeline_thread_row){coarse.rank, row->thread,
                                                          bin * coarse.width_ns, coarse.width_ns,
                                                          part(row->time_ns, coarse, bin)});
        add_calls(profile, coarse, bin);
        add_waits_and_samples(profile, coarse, bin);
    }
}
