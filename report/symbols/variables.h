/* Names the largest global and static variables, from the files' symbol tables. */
#ifndef MPIPROF_REPORT_SYMBOLS_VARIABLES_H
#define MPIPROF_REPORT_SYMBOLS_VARIABLES_H

#include "common/profile/profile.h"

/* Adds variable rows to `found`, for each module that has a row of static data. */
void variables_find(const struct profile *profile, struct profile *found);

#endif
