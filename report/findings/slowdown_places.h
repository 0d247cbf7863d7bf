/* The user's lines at which a slowdown's steps are counted, and its extra time is spent. */
#ifndef MPIPROF_REPORT_FINDINGS_SLOWDOWN_PLACES_H
#define MPIPROF_REPORT_FINDINGS_SLOWDOWN_PLACES_H

#include "report/findings/diagnosis.h"

/* A stretch has its part of the run's slowdown. The steps to compare with are in the run's bins. */
static inline const struct analysis *run_of(const struct diagnosis *diagnosis)
{
    return analysis_of_run(diagnosis->analysis);
}

/* Beyond what as many steps took before. */
struct extra {
    double state_ns[TIME_STATE_COUNT], main_ns[TIME_STATE_COUNT];
};

/* Who has the extra time: one rank, or else the mean one. */
struct culprit {
    const struct diagnosis *diagnosis;
    int64_t rank; /* unknown for the mean */
    double threads;
    struct extra extra;
};

/* What a nanosecond of a coarse bin adds to the extra time. */
double weight_of_bin(const struct culprit *culprit, int64_t rank, int64_t start_ns);

/* "the region solve", or "MPI_Allreduce (cg.c:52)". Empty if no one thing keeps the pace. */
struct phrase phrase_step(const struct diagnosis *diagnosis);

/* Says ", above all in flux (flux.c:52)" of the extra time in that state, and makes that the
 * finding's place. Nothing if no place is sure. */
void say_place_of_extra(const struct culprit *culprit, enum thread_state state,
                        struct finding *finding);

#endif
