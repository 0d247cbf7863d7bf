/* What the files that implement process.h share. */
#ifndef MPIPROF_CORE_PROCESS_SHARED_H
#define MPIPROF_CORE_PROCESS_SHARED_H

#include "common/core/output/destination.h"
#include "common/core/process.h"
#include "common/core/process/phase.h"
#include "common/profile/records.h"

#include <stdatomic.h>

extern struct process {
    struct process_record *record;
    struct destination destination;
    void (*_Atomic settle)(uint64_t now_ticks);
} process;

/* Has the exit be handled before that of the libraries which have started so far. */
bool process_watch_exit(void);

/* Ends the run, writes its report and finishes. */
void process_report_without_mpi(void);

#endif
