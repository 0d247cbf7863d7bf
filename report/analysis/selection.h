/* One rank or thread of a job, as a profile of its own. */
#ifndef MPIPROF_REPORT_ANALYSIS_SELECTION_H
#define MPIPROF_REPORT_ANALYSIS_SELECTION_H

#include "common/profile/profile.h"

/* An unknown rank or thread selects all. */
struct selection {
    int64_t rank;
    int64_t thread;
};

bool selection_has_row(struct selection selection, const struct schema *schema, const void *row);

/* False, with the reason in `problem`, if the profile has no rows of its own for the selection. */
bool selection_check(const struct profile *profile, struct selection selection, char *problem,
                     size_t size);

/* Adds the selection's rows to an empty profile, with those that describe the job and its code.
 * A table that does not tell ranks apart, or threads if one is selected, is left out. */
void selection_copy(struct profile *part, const struct profile *whole, struct selection selection);

#endif
