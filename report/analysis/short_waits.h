/* Waits too short to be kept, which show only in a site's total over many calls. */
#ifndef MPIPROF_REPORT_ANALYSIS_SHORT_WAITS_H
#define MPIPROF_REPORT_ANALYSIS_SHORT_WAITS_H

#include "report/analysis/transfer_times.h"

/* Adds them to the waits of their sites, and to each load's wait_ns, which must be set. */
void short_waits_add(const struct waits *waits, const struct profile *profile,
                     const struct loads *loads, struct arena *arena);

#endif
