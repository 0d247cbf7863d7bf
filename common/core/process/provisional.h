/* The command of an `mpiprof run` is sampled from its start, in case it uses neither MPI nor
 * OpenMP. Launchers and job scripts must get no report from that. These functions change errno. */
#ifndef MPIPROF_CORE_PROVISIONAL_H
#define MPIPROF_CORE_PROVISIONAL_H

#include <stdbool.h>

/* Call once, as the core is loaded. Also clears away what this process left before an exec. */
bool provisional_is_wanted(void);

/* Call when the profiler has started for that reason. */
void provisional_begin(const char *state_path);

/* Says that this process has a report of its own, so that the command needs none. */
void provisional_cancel(void);

/* Call at exit. Returns whether to write a report. */
bool provisional_end(void);

#endif
