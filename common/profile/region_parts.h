/* Turns totals, and the parts of them that named regions have, into rows whose key is the region.
 */
#ifndef MPIPROF_PROFILE_REGION_PARTS_H
#define MPIPROF_PROFILE_REGION_PARTS_H

#include "common/profile/profile.h"

/* The profile's rows of `kind` that have no region are the totals. `parts` are rows of the same
 * structure, of which `part_schema` has the columns that are set. Each takes its sums from the
 * totals that share its other keys, as far as those reach. So no total of the table changes.
 *
 * `may_hold` says whether a total may give to a part; NULL allows all. Leaves no set in order. */
void profile_divide_by_region(struct profile *profile, enum row_kind kind, struct row_set *parts,
                              const struct schema *part_schema, bool (*may_hold)(const void *total))
    CORE_SYMBOL(profile_divide_by_region);

#endif
