/* What a late rank or thread was doing, from its time in each state beside that of the others. */
#ifndef MPIPROF_REPORT_FINDINGS_ACTIVITY_H
#define MPIPROF_REPORT_FINDINGS_ACTIVITY_H

#include "report/findings/late_ranks.h"

struct activity {
    const struct load *load;
    const struct thread_summary *thread; /* the late one, or a late rank's busiest; may be NULL */
    double excess_ns[TIME_STATE_COUNT];  /* in each own state; none is negative */
    enum thread_state state; /* that explains most, but for file I/O, which has its own finding */
};

/* Whether its extra sleep explains the wait, even if the waiters are late for it elsewhere. */
bool culprit_sleeps_alone(const struct diagnosis *diagnosis, const struct lateness *lateness);

/* Beside the waiters. Where ranks take turns to be late, all of the culprit's time is its excess.
 */
struct activity activity_of_culprit(const struct diagnosis *diagnosis,
                                    const struct lateness *lateness);

/* Beside the other threads of its team. */
struct activity activity_of_thread(const struct diagnosis *diagnosis, const struct load *load,
                                   int64_t thread);

/* How much of a delay file I/O causes, from 0 to 1. */
double activity_io_share(const struct diagnosis *diagnosis, const struct activity *activity,
                         double delay_ns);

/* Whether the delay is not for computing. */
static inline bool activity_explains(const struct activity *activity, double delay_ns)
{
    return activity->state != THREAD_USEFUL && activity->excess_ns[activity->state] >= delay_ns / 4;
}

/* For an activity that explains: says "is asleep for 1.20 s longer, above all in f (a.c:3)", sets
 * the cause, and keeps that sleep out of the finding on sleep. Returns its site, or NULL. */
const struct blocked_site *say_activity(const struct diagnosis *diagnosis,
                                        const struct activity *activity, struct finding *finding);

/* The name in a finding of what a thread does in an own state. */
const char *activity_name(enum thread_state state);

/* The name for useful time that no sample shows, which may be off the CPU unless that was measured.
 */
const char *activity_on_cpu(const struct diagnosis *diagnosis);

static inline bool cause_is(const struct finding *finding, enum thread_state state)
{
    return name_order(finding->cause_activity, activity_name(state)) == 0;
}

#define CORE_ADVICE "Give each thread a core of its own."

#endif
