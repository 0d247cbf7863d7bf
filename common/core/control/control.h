/* Selective profiling: stops, starts and resets the whole process's profile, and reports it so far.
 *
 * While it is stopped the profiler's clock stands still, so whatever spans a stop gets only the
 * profiled part of its time. Each source sees to its own counts, in its hooks. */
#ifndef MPIPROF_CORE_CONTROL_CONTROL_H
#define MPIPROF_CORE_CONTROL_CONTROL_H

#include "common/base/surroundings.h"

#include <stdbool.h>

enum control_command {
    CONTROL_STOP,
    CONTROL_START,
    CONTROL_RESET,
    CONTROL_DUMP,
    CONTROL_PREPARE_DUMP, /* that `mpiprof control` will write */
    CONTROL_STOP_FOR_GOOD,
};

extern _Atomic bool profiling_is_stopped CORE_SYMBOL(profiling_is_stopped);

/* On any thread, outside signal handlers. Does nothing unless the process is recording. Keeps
 * errno. */
void control_apply(enum control_command command) CORE_SYMBOL(control_apply);

/* In the child of a fork. */
void control_detach_child(void);

/* Holds up commands and changes of phase. It also blocks the thread's signals, since a handler may
 * call exit(). Calls may nest. */
struct control_lock {
    struct surroundings surroundings;
    uint64_t blocked;
};
void control_lock(struct control_lock *lock) CORE_SYMBOL(control_lock);
void control_unlock(const struct control_lock *lock) CORE_SYMBOL(control_unlock);

#endif
