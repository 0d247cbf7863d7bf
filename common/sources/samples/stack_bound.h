/* Keeps the call stacks of a job few.
 *
 * A stack that took little time on every rank loses its inner callers: its innermost frame hangs
 * under a frame with no place, and that under the part of the stack which took more. So the time of
 * each place and site stays exact, on each thread, as does that of each stack that is kept. */
#ifndef MPIPROF_SOURCES_SAMPLES_STACK_BOUND_H
#define MPIPROF_SOURCES_SAMPLES_STACK_BOUND_H

#include "common/profile/profile.h"

/* Of stacks, and of rows that name one: how many more there may be than with no callers at all. */
enum { MOST_EXTRA_STACKS = 32768, MOST_EXTRA_STACK_ROWS = 131072 };

/* Takes a normalized profile, and leaves it so. It also drops the stacks that no row needs. A
 * profile whose stacks are damaged is left as it is. */
void stacks_bound(struct profile *profile);

#endif
