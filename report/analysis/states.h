/* Sets of thread states, and which of them a profile tells apart. */
#ifndef MPIPROF_REPORT_ANALYSIS_STATES_H
#define MPIPROF_REPORT_ANALYSIS_STATES_H

#include "common/profile/profile.h"
#include "common/profile/thread_states.h"

typedef uint32_t state_set;

#define STATE_BIT(state) ((state_set)1 << (state))

enum {
    ALL_STATES = STATE_BIT(TIME_STATE_COUNT) - 1,
    OFF_CPU_STATES =
        STATE_BIT(THREAD_BLOCKED) | STATE_BIT(THREAD_CPU_WAIT) | STATE_BIT(THREAD_UNKNOWN),
    /* A profile that does not measure one of these has its time in useful work. */
    OPTIONAL_STATES = STATE_BIT(THREAD_IO) | STATE_BIT(THREAD_OFFLOAD) | OFF_CPU_STATES,
    /* The program's own time, outside MPI and OpenMP. */
    OWN_STATES = STATE_BIT(THREAD_USEFUL) | OPTIONAL_STATES,
    OPENMP_STATES =
        STATE_BIT(THREAD_OPENMP_WAIT) | STATE_BIT(THREAD_OPENMP_OVERHEAD) | STATE_BIT(THREAD_IDLE),
};

static inline bool state_is_in(int state, state_set states)
{
    return states & STATE_BIT(state);
}

/* The sum of an array that is indexed by state. */
wide_int states_sum_ns(const wide_int ns[TIME_STATE_COUNT], state_set states);

/* The profile must pass profile_check(). */
state_set profile_measured_states(const struct profile *profile);

#endif
