/* Notes the least and the most time of the ranks that are about to be folded. */
#ifndef MPIPROF_PROFILE_EXTREMES_H
#define MPIPROF_PROFILE_EXTREMES_H

#include "common/profile/folding/outliers.h"

/* Whether its rows have a rank, a name, a place and a summed time. */
bool schema_has_extremes(const struct schema *schema);

/* Adds rows that are not normalized. The locations in `located` say which places share a line. */
void extremes_add(struct profile *profile, enum row_kind kind, const struct listed_ranks *listed,
                  const struct profile *located);

#endif
