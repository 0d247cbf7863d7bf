/* A profile's figures for the whole run and all named regions together, which most tables show. */
#ifndef MPIPROF_REPORT_ANALYSIS_TOTALS_H
#define MPIPROF_REPORT_ANALYSIS_TOTALS_H

#include "common/profile/profile.h"
#include "report/base/arena.h"

/* Sums the rows that differ only in their named region or time bin. The result shares texts and
 * rows with the profile, and must not be changed or released. NULL when out of memory. */
const struct profile *profile_totals(const struct profile *profile, struct arena *arena);

#endif
