/* Tells whether a process is still running, without touching it and whatever reuses its id. */
#ifndef MPIPROF_BASE_PROCESS_IDENTITY_H
#define MPIPROF_BASE_PROCESS_IDENTITY_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* All zeros where /proc cannot be read. */
struct process_identity {
    char boot[40];          /* the kernel's name for this start of this host */
    uint64_t pid_namespace; /* in which the id holds */
    int64_t pid;
    uint64_t start_time; /* in the kernel's ticks since the boot */
};

enum process_status {
    PROCESS_STATUS_RUNNING,
    PROCESS_STATUS_ENDED,
    PROCESS_STATUS_UNKNOWN, /* it is on another host, in another container, or from before a reboot
                             */
};

struct process_identity process_identity_own(void) CORE_SYMBOL(process_identity_own);

/* `observer` is the calling process's own. */
enum process_status process_status_of(const struct process_identity *identity,
                                      const struct process_identity *observer)
    CORE_SYMBOL(process_status_of);

#endif
