/* What holds in the rows of samples and stacks. Part of profile_check(). */
#ifndef MPIPROF_PROFILE_SAMPLE_INVARIANTS_H
#define MPIPROF_PROFILE_SAMPLE_INVARIANTS_H

#include "common/profile/profile.h"

/* The first fault, or NULL if every stack that is named is listed and ends within the limit. */
const char *first_sample_fault(const struct profile *profile);

#endif
