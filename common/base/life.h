/* Tells whether a process is still running, without touching it and whatever reuses its id. */
#ifndef MPIPROF_BASE_LIFE_H
#define MPIPROF_BASE_LIFE_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* All zeros where /proc cannot be read. */
struct life {
    char boot[40];          /* the kernel's name for this start of this host */
    uint64_t pid_namespace; /* in which the id holds */
    int64_t pid;
    uint64_t start_time; /* in the kernel's ticks since the boot */
};

enum life_status {
    LIFE_RUNNING,
    LIFE_ENDED,
    LIFE_UNKNOWN, /* it is on another host, in another container, or from before a reboot */
};

struct life life_of_this_process(void) CORE_SYMBOL(life_of_this_process);

/* `observer` is the calling process's own. */
enum life_status life_status_of(const struct life *life, const struct life *observer)
    CORE_SYMBOL(life_status_of);

#endif
