/* Why the job is slow, who caused it, and what a fix would save. docs/findings.md has the rules. */
#ifndef MPIPROF_REPORT_FINDINGS_FINDINGS_H
#define MPIPROF_REPORT_FINDINGS_FINDINGS_H

#include "report/analysis/analysis.h"
#include "report/findings/finding.h"

/* Gives an analysis its findings. False when out of memory; it still needs releasing. */
bool findings_add(struct analysis *analysis);

/* As analysis_build(), and also gives the analysis its findings. */
bool analysis_build_with_findings(struct analysis *analysis, const struct profile *profile);

#endif
