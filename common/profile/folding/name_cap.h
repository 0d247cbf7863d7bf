/* Files and communicators may be named after ranks, so that folding leaves their tables growing
 * with the job. */
#ifndef MPIPROF_PROFILE_NAME_CAP_H
#define MPIPROF_PROFILE_NAME_CAP_H

#include "common/profile/profile.h"

enum { MOST_FOLDED_NAMES = 1 << 16 };

/* In a normalized profile that is folded, keeps the names that sort first, and merges the rows of
 * the others into the row with no name. A name that is kept for the whole job is kept in each part,
 * so parts may be capped on their way up. */
void profile_cap_names(struct profile *profile) CORE_SYMBOL(profile_cap_names);

#endif
