/* Notes the least and the most time of the ranks that are about to be folded. */
#ifndef MPIPROF_PROFILE_EXTREMES_H
#define MPIPROF_PROFILE_EXTREMES_H

#include "common/profile/outliers.h"

/* If the kind's rows have a rank, a place and a "name" or "kind", adds extreme rows for each of its
 * sums whose name ends in "_ns". They are not normalized. */
void extremes_add(struct profile *profile, enum row_kind kind, const struct listed_ranks *listed);

#endif
