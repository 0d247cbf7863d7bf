/* What the files that implement process.h share. */
#ifndef MPIPROF_RUNTIME_PROCESS_SHARED_H
#define MPIPROF_RUNTIME_PROCESS_SHARED_H

#include "common/profile/records.h"
#include "common/runtime/output/destination.h"
#include "common/runtime/process.h"
#include "common/runtime/process/phase.h"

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
