/* The last step of a job: its files, and its summary on standard error. */
#ifndef MPIPROF_CORE_OUTPUT_DELIVER_H
#define MPIPROF_CORE_OUTPUT_DELIVER_H

#include "common/base/run_log.h"
#include "common/core/output/destination.h"
#include "common/profile/profile.h"

/* Returns whether the files were written. Any failure gets one message. */
bool deliver_report(struct profile *profile, const struct destination *destination)
    CORE_SYMBOL(deliver_report);

/* The latest report of this process, dumps aside. */
const struct written_report *deliver_latest(void) CORE_SYMBOL(deliver_latest);

#endif
