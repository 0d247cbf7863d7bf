/* The lost time that is in no finding. */
#ifndef MPIPROF_REPORT_FINDINGS_UNEXPLAINED_H
#define MPIPROF_REPORT_FINDINGS_UNEXPLAINED_H

#include "report/findings/diagnosis.h"

/* Sets the diagnosis's `unexplained_ns` to all the time of the threads that count. */
void unexplained_start(struct diagnosis *diagnosis);

/* Takes a loss that has a finding out of it. */
void loss_is_explained(struct diagnosis *diagnosis, const struct loss *loss);

/* A sentence on the rest, or NULL if that is under a tenth of all thread time. */
const char *unexplained_loss(struct diagnosis *diagnosis);

#endif
