/* One round of the monitor: looks at the threads that have a ledger, and notes where they sleep. */
#ifndef MPIPROF_SOURCES_SLEEPS_LOOK_H
#define MPIPROF_SOURCES_SLEEPS_LOOK_H

#include <stdbool.h>
#include <stdint.h>

/* For a new monitor. Returns why it cannot look, or NULL. */
const char *looks_open(void);

/* The round stands for `slot_ns`. A monitor that had to wait for its core tends to get it as a
 * thread goes to sleep, so a round that `is_late` overrates the first sleep after some work.
 * Returns whether any thread has begun a sleep lately; in the first round of a run, the main one.
 */
bool looks_take(uint64_t slot_ns, bool is_late, bool is_first);

/* The whole process stood still for at least `sure_ns`, and for up to `unsure_ns` before that. */
void looks_note_stop(uint64_t sure_ns, uint64_t unsure_ns);

#endif
