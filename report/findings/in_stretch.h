/* Where the findings of a stretch have less to go on than those of a run. */
#ifndef MPIPROF_REPORT_FINDINGS_IN_STRETCH_H
#define MPIPROF_REPORT_FINDINGS_IN_STRETCH_H

#include "report/findings/diagnosis.h"

/* Why the bins cannot show what OpenMP's threads lose time to, as a sentence; or NULL, as for any
 * whole run. */
const char *stretch_hides_openmp(const struct analysis *analysis);

/* The same for waiting in MPI. */
const char *stretch_hides_mpi_waits(const struct analysis *analysis);

/* Explains a loss whose own rule needs each thread's waiting. False for any other. */
bool explain_in_stretch(const struct loss *loss, struct finding *finding);

/* Only the whole run has the CPU time that shows other jobs on a host. */
bool stretch_has_busy_host(const struct analysis *analysis);

/* Time with no core within MPI and OpenMP is not kept by time, and would pass for other flaws. So
 * where cores were short, this leaves only the findings that rest on the program's own work. */
void stretch_drop_unsure(const struct diagnosis *diagnosis, struct findings *findings);

#endif
