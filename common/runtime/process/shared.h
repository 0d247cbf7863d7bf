/* What the files that implement process.h share. */
#ifndef MPIPROF_RUNTIME_PROCESS_SHARED_H
#define MPIPROF_RUNTIME_PROCESS_SHARED_H

#include "common/profile/records.h"
#include "common/runtime/output/destination.h"
#include "common/runtime/process.h"

#include <pthread.h>
#include <stdatomic.h>

enum phase { PHASE_OFF, PHASE_RUNNING, PHASE_ENDED };

extern struct process {
    _Atomic enum phase phase;
    struct process_record *record;
    struct destination destination;
    atomic_bool wants_exit_report;
    atomic_bool is_provisional; /* it runs only as the command of an `mpiprof run` */
    bool has_parents_records;
    pthread_once_t first_call;
    bool uses_mpi;
    void (*_Atomic settle)(uint64_t now_ticks);
} process;

/* Ends the run, writes its report and finishes. */
void process_report_without_mpi(void);

#endif
