/* Keeps a thread's samples of useful work within its exact useful time. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_USEFUL_LIMIT_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_USEFUL_LIMIT_H

#include "common/profile/profile.h"
#include "report/base/arena.h"

/* By chance, a thread's samples can stand for more time than it had, and are then scaled down.
 * Too few are never scaled up, as they may be missing from only some of its code. The result shares
 * texts and rows with the profile. NULL when out of memory. */
const struct profile *profile_with_useful_limit(const struct profile *profile, struct arena *arena);

#endif
