/* Finds what makes no sense in a profile's timeline. */
#ifndef MPIPROF_SOURCES_TIMELINE_CHECKS_H
#define MPIPROF_SOURCES_TIMELINE_CHECKS_H

#include "common/profile/profile.h"

/* As a clause; or NULL. */
const char *first_timeline_fault(const struct profile *profile);

#endif
