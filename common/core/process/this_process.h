/* What the profiler knows of its own process, once it has started. */
#ifndef MPIPROF_CORE_PROCESS_THIS_PROCESS_H
#define MPIPROF_CORE_PROCESS_THIS_PROCESS_H

#include "common/core/output/destination.h"
#include "common/profile/records.h"

extern struct this_process {
    struct process_record *record;
    struct destination destination;
    uint64_t started_boot_ns; /* of the process, by CLOCK_BOOTTIME */
} this_process;

#endif
