/* Follows the waiting at an MPI site to the rank that was late, through any that only passed the
 * delay on. The work is linear in the wait rows, and in the ranks for each site that matters. */
#ifndef MPIPROF_REPORT_FINDINGS_LATE_RANKS_H
#define MPIPROF_REPORT_FINDINGS_LATE_RANKS_H

#include "report/findings/diagnosis.h"

/* Sets `root` and `next` in the facts of every rank. */
void late_ranks_trace(struct diagnosis *diagnosis);

struct lateness {
    const struct load *culprit; /* NULL if no rank can be blamed */
    const struct load
        *awaited;  /* by the waiters themselves: the culprit, or the first of a chain */
    double share;  /* of the site's waiting, that the culprit caused */
    bool *waiters; /* one for each load: those that lose most, waiting for it */
    double waiter_count;
    double wait_ns;   /* their mean wall time */
    double excess_ns; /* that the culprit is busy for longer than they are, over the whole run */
};

static inline bool culprit_is_busier(const struct lateness *lateness)
{
    return lateness->excess_ns >= lateness->wait_ns / 4;
}

struct lateness late_ranks_at(const struct diagnosis *diagnosis, const struct waits *site);

/* For a culprit that is known. `held_ns` has the wall time that each load waits for it. */
struct lateness late_ranks_behind(const struct diagnosis *diagnosis, const struct load *culprit,
                                  const double *held_ns);

/* The wall time that one of the wait's ranks stands still. */
double wait_held_up_ns(const struct wait *wait);

/* Whether the site's waiting is for a rank that spends longer outside MPI. */
bool late_ranks_work_more(const struct diagnosis *diagnosis, const struct waits *site);

#endif
