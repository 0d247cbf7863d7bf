/* Sums two runs of which one or both have folded ranks. Both profiles are normalized. */
#ifndef MPIPROF_REPORT_COMPARE_MERGE_FOLDED_H
#define MPIPROF_REPORT_COMPARE_MERGE_FOLDED_H

#include "common/profile/profile.h"

/* Why they cannot be summed, as a clause; or NULL. */
const char *folded_obstacle_to_sum(const struct profile *sum, const struct profile *other);

/* Only the ranks that both list stay listed. Changes both. */
void folded_sum(struct profile *sum, struct profile *other);

#endif
