/* How often the monitor wakes. Time is cut into slots, and it wakes at a random moment of each, so
 * that it falls in step with no loop and each look stands for its slot. */
#ifndef MPIPROF_SOURCES_SLEEPS_PACE_H
#define MPIPROF_SOURCES_SLEEPS_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it is at the start of a run. */
struct pace {
    uint64_t age_ns;          /* the sum of the slots so far */
    uint64_t sleepy_until_ns; /* an age */
    uint64_t cost_ns;         /* of a recent round, in CPU time */
};

uint64_t pace_slot_ns(const struct pace *pace);

void pace_note_round(struct pace *pace, uint64_t slot_ns, uint64_t cost_ns, bool has_found_sleep);

#endif
