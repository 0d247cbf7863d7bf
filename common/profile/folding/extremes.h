/* Notes the least and the most time of the ranks that are about to be folded. That is done for each
 * sum whose name ends in "_ns", in each table whose rows have a rank, a name or kind, and a place.
 */
#ifndef MPIPROF_PROFILE_EXTREMES_H
#define MPIPROF_PROFILE_EXTREMES_H

#include "common/profile/folding/outliers.h"

/* The column that gives an extreme row its name. NULL for a table that has no extremes. */
const struct column *extremes_name_column(const struct schema *schema)
    CORE_SYMBOL(extremes_name_column);

/* Adds rows that are not normalized. The locations in `located` say which places share a line. */
void extremes_add(struct profile *profile, enum row_kind kind, const struct listed_ranks *listed,
                  const struct profile *located);

#endif
