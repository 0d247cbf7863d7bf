/* Makes useful time mean the same in profiles that told different states apart from it. */
#ifndef MPIPROF_REPORT_COMPARE_COMMON_STATES_H
#define MPIPROF_REPORT_COMPARE_COMMON_STATES_H

#include "report/analysis/states.h"

/* Puts the time of every other state back in useful work, and says so in the sources. Time between
 * polls that the profile has as useful work moves to MPI. It is normalized before and after. */
void profile_keep_states(struct profile *profile, state_set kept);

/* Whether that changed what a source had measured. */
bool profile_has_lost_states(const struct profile *profile);

#endif
