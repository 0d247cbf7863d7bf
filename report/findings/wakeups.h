/* OpenMP threads that sleep at every barrier. Their time with no core looks like a busy host's. */
#ifndef MPIPROF_REPORT_FINDINGS_WAKEUPS_H
#define MPIPROF_REPORT_FINDINGS_WAKEUPS_H

#include "report/findings/cpu_sharing.h"

/* The wall time that it loses so, or 0 unless waking up explains its time with no core. */
double wakeups_lost_ns(const struct thread_summary *thread, double no_core_ns);

#endif
