/* Why an unfinished job made no more progress. */
#ifndef MPIPROF_REPORT_FINDINGS_HANG_H
#define MPIPROF_REPORT_FINDINGS_HANG_H

#include "report/analysis/time/stall.h"
#include "report/findings/finding.h"

#define KIND_DEAD_RANK "dead_rank"

/* A deadlock, a rank that died first, or one that never came. False if the job was only between two
 * of its steps. The finding is still to be finished. */
bool find_hang(const struct analysis *run, const struct stall *stall, struct finding *finding,
               struct arena *arena);

#endif
