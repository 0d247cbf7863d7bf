/* What the kernel shows of another thread while it sleeps. None of this wakes the thread. */
#ifndef MPIPROF_SOURCES_SLEEPS_SLEEPER_H
#define MPIPROF_SOURCES_SLEEPS_SLEEPER_H

#include "common/sources/sleeps/rows.h"

#include <sys/types.h>

struct sleeper {
    long system_call; /* -1 outside any */
    uint64_t first_argument, second_argument;
    uintptr_t stack_pointer, program_counter;
};

enum sleeper_state { SLEEPER_ASLEEP, SLEEPER_AWAKE /* or gone */, SLEEPER_HIDDEN };

enum sleeper_state sleeper_read(pid_t thread, struct sleeper *sleeper);

/* Whether the kernel has the file at all, and lets this process read it. */
bool sleepers_are_shown(void);

enum sleep_reason sleeper_reason(const struct sleeper *sleeper);

#endif
