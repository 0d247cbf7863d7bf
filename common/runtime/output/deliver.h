/* The last step of a job: its files, and its summary on standard error. */
#ifndef MPIPROF_RUNTIME_OUTPUT_DELIVER_H
#define MPIPROF_RUNTIME_OUTPUT_DELIVER_H

#include "common/profile/profile.h"
#include "common/runtime/output/destination.h"

/* Returns whether the files were written. Any failure gets one message. */
bool deliver_report(struct profile *profile, const struct destination *destination)
    CORE_SYMBOL(deliver_report);

#endif
