#include "common/sources/timeline/axis.h"

/* Quartz clocks are within 50 parts in a million of the true rate, so within 100 of each other. */
enum { TIME_PER_DRIFT = 10000 };

static int64_t limited(uint64_t number)
{
    return (int64_t)min_u64(number, INT64_MAX);
}

static int64_t ns_from_zero(const struct timeline_clock_row *row, uint64_t real_ticks)
{
    return clock_ticks_to_ns(
        excess_u64(real_ticks, (uint64_t)row->zero_ticks), (struct clock_mark){0},
        (struct clock_mark){(uint64_t)row->span_ticks, (uint64_t)row->span_ns});
}

struct timeline_clock_row axis_of(const struct process_record *process,
                                  const struct timeline_record *timeline,
                                  struct clock_mark last_mark)
{
    uint64_t zero_ticks = timeline->zero_ticks;
    bool is_confirmed = zero_ticks && timeline->later_ticks > zero_ticks && timeline->later_ns;
    struct timeline_clock_row row = {
        .rank = process->rank,
        .zero_ticks = limited(zero_ticks ? zero_ticks : process->real_start_ticks),
        .span_ticks = limited(is_confirmed ? timeline->later_ticks - zero_ticks
                                           : last_mark.ticks - process->first_mark.ticks),
        .span_ns =
            limited(is_confirmed ? timeline->later_ns
                                 : last_mark.monotonic_ns - process->first_mark.monotonic_ns),
    };
    row.start_ns = ns_from_zero(&row, process->real_start_ticks);
    row.end_ns = ns_from_zero(&row, max_u64(process->real_end_ticks, process->real_start_ticks));
    bool may_have_drifted = timeline->uncertainty_ns && !is_confirmed;
    row.uncertainty_ns = limited(timeline->uncertainty_ns +
                                 (may_have_drifted ? (uint64_t)row.end_ns / TIME_PER_DRIFT : 0));
    if (!zero_ticks && process->ranks > 1)
        row.uncertainty_ns = UNKNOWN;
    return row;
}
