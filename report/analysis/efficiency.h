/* The POP hybrid efficiency model, as a function of threads' states over any stretch of a run.
 * docs/findings.md gives the formulas. */
#ifndef MPIPROF_REPORT_ANALYSIS_EFFICIENCY_H
#define MPIPROF_REPORT_ANALYSIS_EFFICIENCY_H

#include "report/analysis/job.h"

/* Each is from 0 to 1, and is the product of those indented under it. */
// clang-format off
enum efficiency_factor {
    EFFICIENCY_PARALLEL,
        EFFICIENCY_MPI,
            EFFICIENCY_MPI_LOAD_BALANCE,
                EFFICIENCY_BETWEEN_HOSTS,
                EFFICIENCY_WITHIN_HOSTS,
            EFFICIENCY_MPI_COMMUNICATION,
        EFFICIENCY_OPENMP,
            EFFICIENCY_OPENMP_SERIAL,
            EFFICIENCY_OPENMP_LOAD_BALANCE,
            EFFICIENCY_OPENMP_SCHEDULING,
        EFFICIENCY_ACTIVITY,
            EFFICIENCY_IO,
            EFFICIENCY_OFFLOAD,
            EFFICIENCY_BLOCKED,
            EFFICIENCY_CPU_WAIT,
            EFFICIENCY_UNKNOWN,
    EFFICIENCY_FACTOR_COUNT
};
// clang-format on

struct efficiency {
    double factors[EFFICIENCY_FACTOR_COUNT]; /* negative if unknown */
};

/* The state whose time lowers one of the factors under EFFICIENCY_ACTIVITY. */
static inline enum thread_state efficiency_state(int factor)
{
    return THREAD_IO + (factor - EFFICIENCY_IO);
}
_Static_assert(THREAD_UNKNOWN - THREAD_IO == EFFICIENCY_UNKNOWN - EFFICIENCY_IO,
               "each optional state has a factor, in the same order");

/* Nothing is known if the ranks' threads have no time. */
struct efficiency efficiency_of(const struct rank_summary *ranks, size_t rank_count,
                                state_set measured, struct arena *arena);

/* Leaves only the factors that do not compare ranks. */
void efficiency_keep_within_ranks(struct efficiency *efficiency);

#endif
