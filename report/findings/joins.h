/* Makes one finding of those that different rules trace to one cause. */
#ifndef MPIPROF_REPORT_FINDINGS_JOINS_H
#define MPIPROF_REPORT_FINDINGS_JOINS_H

#include "report/findings/diagnosis.h"

/* Takes findings that are sorted by cost. The one that stays takes the other's cost. Returns how
 * many are left. */
size_t findings_join(const struct diagnosis *diagnosis, struct finding *items, size_t count);

#endif
