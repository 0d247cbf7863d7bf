#include "common/sources/timeline/checks.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/stacks.h"
#include "common/sources/timeline/rows.h"

static const char *first_bin_fault(const struct profile *profile, enum row_kind kind)
{
    const struct column *bin = column_with_role(profile->schemas[kind], ROLE_TIME_BIN);
    int64_t most_bins = kind < ROWS_TIMELINE_THREADS ? MOST_BINS : MOST_COARSE_BINS;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        const void *row = profile_row(profile, kind, index);
        int64_t start_ns = *column_number(bin, row), width_ns = *column_number(bin + 1, row);
        if (width_ns <= 0 || (width_ns & (width_ns - 1)) || width_ns > INT64_MAX / most_bins)
            return "the width of a time bin is no power of two that mpiprof uses";
        if (start_ns < 0 || start_ns % width_ns || start_ns / width_ns >= most_bins)
            return "a time bin starts where none of its width can";
    }
    return NULL;
}

/* Both tables are in order of rank. Less is no fault, since damaged rows may have been left out. */
static bool bins_exceed_totals(const struct profile *profile)
{
    const struct thread_state_row *totals = profile->sets[ROWS_THREAD_STATES].rows;
    size_t next = 0, count = profile->sets[ROWS_THREAD_STATES].count;
    int64_t rank = UNKNOWN;
    wide_int left_ns = 0;
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES) {
        left_ns = row->rank == rank ? left_ns : 0;
        rank = row->rank;
        for (; next < count && totals[next].rank <= rank; next++)
            left_ns = numbers_sum(left_ns, totals[next].rank == rank ? totals[next].time_ns : 0);
        if (row->time_ns > left_ns)
            return true;
        left_ns -= row->time_ns;
    }
    return false;
}

const char *first_timeline_fault(const struct profile *profile)
{
    for (enum row_kind kind = ROWS_TIMELINE_STATES; kind <= ROWS_TIMELINE_SAMPLES; kind++) {
        const char *fault = first_bin_fault(profile, kind);
        if (fault)
            return fault;
    }
    FOR_EACH_ROW (timeline_clock_row, clock, profile, ROWS_TIMELINE_CLOCKS)
        if (clock->start_ns > clock->end_ns)
            return "a rank's run ends before it starts";
    FOR_EACH_ROW (timeline_state_row, row, profile, ROWS_TIMELINE_STATES)
        if (state_named(row->state) >= TIME_STATE_COUNT || row->thread > 0)
            return "a time bin has a state or a thread that none can have";
    FOR_EACH_ROW (timeline_extreme_row, row, profile, ROWS_TIMELINE_EXTREMES)
        if (row->min > row->max || row->max > row->sum)
            return "a time bin's least, most and sum over ranks are out of order";
    FOR_EACH_ROW (timeline_sample_row, row, profile, ROWS_TIMELINE_SAMPLES)
        if (row->stack != UNKNOWN && !stack_find(profile, row->stack))
            return "a time bin names a stack that is not listed";
    return bins_exceed_totals(profile) ? "a rank has more time in its bins than in all" : NULL;
}
