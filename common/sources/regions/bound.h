/* Regions may be named after ranks or hosts, so that their rows grow with the job even when it is
 * folded. */
#ifndef MPIPROF_SOURCES_REGIONS_BOUND_H
#define MPIPROF_SOURCES_REGIONS_BOUND_H

#include "common/profile/profile.h"

enum { MOST_FOLDED_REGIONS = 4096 };

#define OTHER_REGIONS "(other regions)"

/* In a normalized profile that is folded, keeps the regions whose paths have the fewest digits, and
 * of those the outermost. The rest, with all that is in them, become one region within each that is
 * kept. The order depends only on the paths, so parts may be bounded on their way up. */
void named_regions_bound(struct profile *part);

#endif
