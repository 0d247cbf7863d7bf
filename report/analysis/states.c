#include "report/analysis/states.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/openmp/rows.h"
#include "report/base/figures.h"

wide_int states_sum_ns(const wide_int ns[TIME_STATE_COUNT], state_set states)
{
    wide_int sum_ns = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        if (state_is_in(state, states))
            figure_add(&sum_ns, ns[state]);
    return sum_ns;
}

/* Offload's own source is listed only once a device is used, so until then it is 0. */
static state_set states_of_source(const struct source_row *source)
{
    if (strcmp(source->status, "measured") != 0 && strcmp(source->status, "truncated") != 0)
        return 0;
    if (strcmp(source->name, IO_SOURCE) == 0)
        return STATE_BIT(THREAD_IO) | STATE_BIT(THREAD_OFFLOAD);
    if (strcmp(source->name, OFF_CPU_SOURCE) == 0)
        return OFF_CPU_STATES | STATE_BIT(THREAD_OFFLOAD);
    return 0;
}

state_set profile_measured_states(const struct profile *profile)
{
    state_set states = ALL_STATES & ~OPTIONAL_STATES;
    bool misses_offload = false;
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES) {
        states |= states_of_source(source);
        misses_offload |=
            strcmp(source->name, OFFLOAD_SOURCE) == 0 && strcmp(source->status, "unavailable") == 0;
    }
    if (misses_offload)
        states &= ~STATE_BIT(THREAD_OFFLOAD);
    /* Whatever the sources say, the states that are given must sum to the measured time. */
    FOR_EACH_ROW (thread_state_row, row, profile, ROWS_THREAD_STATES)
        if (row->time_ns > 0)
            states |= STATE_BIT(state_named(row->state));
    return states;
}
