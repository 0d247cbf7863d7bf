/* The findings of a job that died or still runs. */
#ifndef MPIPROF_REPORT_FINDINGS_UNFINISHED_H
#define MPIPROF_REPORT_FINDINGS_UNFINISHED_H

#include "report/analysis/time/stall.h"
#include "report/findings/finding.h"

/* Applies the rules of any job. */
typedef struct findings find_function(const struct analysis *analysis, struct arena *arena);

/* Why it stopped, and then what `find` makes of the time in which it made progress. */
struct findings findings_of_unfinished(const struct analysis *analysis, find_function *find,
                                       struct arena *arena);

/* Says so if the figures are only of a part of the run, or of some of the ranks. */
void finding_limit_to_known(const struct analysis *analysis, struct finding *finding);

void findings_insert(struct findings *findings, size_t at, const struct finding *finding,
                     struct arena *arena);

#endif
