/* A stretch of a run, as a profile of its own. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_H
#define MPIPROF_REPORT_ANALYSIS_TIME_STRETCH_H

#include "report/analysis/analysis.h"

/* Sets the spans that the bins can give for the one that is wanted. False, with the reason in
 * `problem` as a clause, if there are none. */
bool stretch_choose(struct chosen_stretch *stretch, const struct analysis *run, struct span wanted,
                    char *problem, size_t size);

/* Adds the stretch's rows to an empty profile, and normalizes it. A figure that is not kept by time
 * is unknown there, even if its column is required, and so the profile must not be saved. */
void stretch_copy(struct profile *part, const struct chosen_stretch *stretch);

/* The first step of that: the ranks and their threads' states, from which the HTML report takes a
 * stretch's efficiency. */
void stretch_copy_ranks(struct profile *part, const struct chosen_stretch *stretch);

/* The thread that a stretch gives the bins of a rank's others to: the only one of them, one that
 * stands for them all, or thread 0 if there are none. */
int64_t stretch_last_thread(const struct rank_summary *rank);

/* As analysis_build(), for such a profile or a selection from it. */
bool stretch_analyse(struct analysis *analysis, const struct profile *part,
                     const struct chosen_stretch *stretch);

struct efficiency stretch_efficiency(const struct chosen_stretch *stretch, struct arena *arena);

/* If the ranks' figures are of different ages, gives the run the efficiency of the stretch that
 * they all cover. */
void stretch_rate_common_part(struct analysis *run);

#endif
