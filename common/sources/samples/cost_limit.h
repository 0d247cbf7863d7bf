/* Keeps a thread's samples within 1% of its time at 250 Hz, however dear its stacks are.
 *
 * Each signal allows a fixed cost. A thread that has overspent takes no sample, and the time goes
 * to its next one. To give it to the last would favour dear stacks. */
#ifndef MPIPROF_SOURCES_SAMPLES_COST_LIMIT_H
#define MPIPROF_SOURCES_SAMPLES_COST_LIMIT_H

#include "common/base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    ALLOWED_SAMPLE_NS = 40000,
    /* A thread's first samples find its modules and lines, and a short run needs all it can get. */
    MOST_DEBT_NS = 20000000,
    /* So that one slow sample leaves no long gap. */
    MOST_CHARGED_NS = 64 * ALLOWED_SAMPLE_NS,
};

/* Zeroed, it owes nothing. */
struct cost_limit {
    uint64_t debt_ns;
    _Atomic uint64_t put_off_ns; /* another thread may drop it */
};

/* For a signal that stands for that time. Returns what its sample stands for, or 0 to take none. */
static inline uint64_t cost_limit_admit(struct cost_limit *limit, uint64_t time_ns)
{
    limit->debt_ns = excess_u64(limit->debt_ns, ALLOWED_SAMPLE_NS);
    if (limit->debt_ns <= MOST_DEBT_NS)
        return time_ns + (limit->put_off_ns ? atomic_exchange(&limit->put_off_ns, 0) : 0);
    limit->put_off_ns += time_ns;
    return 0;
}

static inline void cost_limit_charge(struct cost_limit *limit, uint64_t cost_ns)
{
    limit->debt_ns += min_u64(cost_ns, MOST_CHARGED_NS);
}

#endif
