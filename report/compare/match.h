/* Finds the same function or site in two runs, also where a rebuild has moved its line. */
#ifndef MPIPROF_REPORT_COMPARE_MATCH_H
#define MPIPROF_REPORT_COMPARE_MATCH_H

#include "report/compare/costs.h"

/* For each cost of `set`, which is `run`'s, its partner in `other`, or NULL. No partner is used
 * twice. `other` must have measured that kind. NULL when out of memory. */
const struct cost **costs_match(const struct cost_set *set, const struct run *run,
                                const struct run *other, struct arena *arena);

#endif
