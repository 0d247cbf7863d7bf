/* Keeps threads that only sleep, while the work is done elsewhere, out of the job's time. */
#ifndef MPIPROF_PROFILE_HELPER_THREADS_H
#define MPIPROF_PROFILE_HELPER_THREADS_H

#include "common/profile/state/state_reader.h"

/* Gives those the role "other", and drops the blocked time of every thread with that role. Call it
 * when all records have been read, and before the threads' time is divided by region. */
void helper_threads_set_apart(struct state_reader *reader);

#endif
