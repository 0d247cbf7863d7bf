/* What waiting in MPI costs, and the kind and place that it is charged to. */
#ifndef MPIPROF_REPORT_FINDINGS_MPI_WAIT_COSTS_H
#define MPIPROF_REPORT_FINDINGS_MPI_WAIT_COSTS_H

#include "report/findings/diagnosis.h"

/* The threads that stand still while one waits in MPI lose that time too. */
double wait_thread_cost_ns(const struct diagnosis *diagnosis, const struct wait *wait);

#endif
