/* Finds when a flaw holds, if that is for only a part of the run. */
#ifndef MPIPROF_REPORT_FINDINGS_WHEN_H
#define MPIPROF_REPORT_FINDINGS_WHEN_H

#include "report/findings/diagnosis.h"

/* Sets from_ns and to_ns of a finding that has been explained. Returns " from 1.2 s to 3.4 s" for
 * its headline, or nothing. */
struct phrase finding_set_span(const struct loss *loss, struct finding *finding);

#endif
