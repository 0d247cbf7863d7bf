#include "report/analysis/time/output.h"

#include "report/base/figures.h"

#include <math.h>

/* A log's lines are neither large nor slow. */
enum { LEAST_BURST_BYTES = 16 << 10, LEAST_BURSTS = 3 };

static bool is_in_burst(const struct timeline *timeline, size_t index, double least_bytes)
{
    const struct timeline_bin *bin = &timeline->total[index];
    return (double)bin->bytes_written >= least_bytes ||
           (bin->bytes_written > 0 && bin->state_ns[THREAD_IO] >= timeline->bin_ns / 4);
}

/* Bins blur each interval. The first output and the last may be out of turn. */
static bool is_even(const struct steps *steps, enum step_clock clock, const size_t *starts,
                    size_t count)
{
    double all_ns = steps_time_ns(steps, clock, starts[0], starts[count - 1]);
    double mean_ns = all_ns / (double)(count - 1);
    double slack_ns = mean_ns / 4 + all_ns / (double)(starts[count - 1] - starts[0]) / 2;
    size_t uneven = 0;
    for (size_t index = 1; index < count; index++)
        uneven += fabs(steps_time_ns(steps, clock, starts[index - 1], starts[index]) - mean_ns) >
                  slack_ns;
    return uneven <= count / 4;
}

struct periodic_output periodic_output_find(const struct steps *steps, size_t first, size_t end)
{
    const struct timeline *timeline = steps->timeline;
    double bytes = (double)span_sum(timeline, timeline->total, span_of_bins(timeline, first, end))
                       .bytes_written;
    double least_bytes = fmax(LEAST_BURST_BYTES, bytes / (double)(end - first) / 2);
    size_t starts[MOST_BINS], count = 0, latest = 0, longest_gap = 0;
    for (size_t bin = first; bin < end; bin++)
        if (is_in_burst(timeline, bin, least_bytes)) {
            longest_gap = count ? max_u64(longest_gap, bin - latest) : 0;
            latest = bin;
            count++;
        }
    /* A pause that is short beside the longest lies within a burst. */
    count = 0;
    for (size_t bin = first; bin < end; bin++)
        if (is_in_burst(timeline, bin, least_bytes)) {
            if (count == 0 || bin - latest > max_u64(1, longest_gap / 4))
                starts[count++] = bin;
            latest = bin;
        }
    if (count < LEAST_BURSTS || 2 * (starts[count - 1] - starts[0]) < end - first ||
        !(is_even(steps, WALL_CLOCK, starts, count) || is_even(steps, WORK_CLOCK, starts, count)))
        return (struct periodic_output){UNKNOWN, UNKNOWN};
    return (struct periodic_output){count, (wide_int)(starts[count - 1] - starts[0]) *
                                               timeline->bin_ns / (wide_int)(count - 1)};
}
