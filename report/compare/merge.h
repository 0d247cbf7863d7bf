/* The sum of saved profiles: different ranks of a job are united, and runs of one rank are added.
 */
#ifndef MPIPROF_REPORT_COMPARE_MERGE_H
#define MPIPROF_REPORT_COMPARE_MERGE_H

#include "report/analysis/states.h"
#include "report/base/catalogue.h"

/* It must not move. */
struct merger {
    struct profile sum;
    size_t normalized_rows;
    struct catalogue ranks, processes;
    struct profile unidentified; /* the locations in modules that have no build ID */
    wide_int job_ranks;
    bool sizes_differ;
    state_set states_of_all, states_of_any; /* that the profiles measured */
    struct arena arena;
};

void merger_init(struct merger *merger);
void merger_release(struct merger *merger);

/* Why the profile cannot be added to those so far, as a clause; or NULL. */
const char *merger_obstacle(struct merger *merger, const struct profile *profile);

/* May fold the profile further, or remove rows from it. `name` must last. Returns the name of an
 * earlier profile that holds one of the same processes, or NULL. */
const char *merger_add(struct merger *merger, struct profile *profile, const char *name);

/* Leaves the sum normalized. False when out of memory. */
bool merger_finish(struct merger *merger);

#endif
