/* Finds when a flaw holds, if that is for only a part of the run. */
#ifndef MPIPROF_REPORT_FINDINGS_WHEN_H
#define MPIPROF_REPORT_FINDINGS_WHEN_H

#include "report/findings/diagnosis.h"

/* The states in which the time is lost. None for a loss outside the run. */
state_set states_of_loss(const struct loss *loss);

/* Sets from_ns and to_ns of a finding that has been explained. */
void finding_set_span(const struct loss *loss, struct finding *finding);

/* ", from 1.2 s to 3.4 s", or nothing. */
struct phrase phrase_when(const struct analysis *analysis, const struct finding *finding);

#endif
