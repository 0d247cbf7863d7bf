/* Selective profiling: stops, starts and resets the whole process's profile, and reports it so far.
 *
 * While it is stopped the profiler's clock stands still, so whatever spans a stop gets only the
 * profiled part of its time. Counts are left to those that keep them, which listen for changes. */
#ifndef MPIPROF_CORE_WINDOW_WINDOW_H
#define MPIPROF_CORE_WINDOW_WINDOW_H

#include "common/base/surroundings.h"
#include "common/core/output/destination.h"

enum window_event {
    WINDOW_STOP,
    WINDOW_START,
    WINDOW_RESET, /* listeners hear of it only between a stop and a start */
    WINDOW_DUMP,
};

extern _Atomic bool window_is_stopped CORE_SYMBOL(window_is_stopped);

/* On any thread, outside signal handlers. Does nothing unless the process is recording, nor if it
 * is so already. Keeps errno. */
void window_change(enum window_event event) CORE_SYMBOL(window_change);

/* The same for the program's own calls, which also start the profiler. */
void window_obey(enum window_event event) CORE_SYMBOL(window_obey);

/* Stops, and ignores every later start. */
void window_stop_for_good(void) CORE_SYMBOL(window_stop_for_good);

/* Has a function called at each change: on any thread, one at a time, with the clock standing still
 * and window_is_stopped at its new value. Before a dump it may bring its records up to date. There
 * is room for 8; adding one again does nothing. */
void window_listen(void (*listener)(enum window_event event)) CORE_SYMBOL(window_listen);

/* Has the listeners get ready for a dump that `mpiprof control` will write. */
void window_expect_dump(void);

/* For the process's life cycle. */
void window_open(struct process_record *process, const struct destination *destination);
void window_detach_child(void);

/* Holds up changes, and the thread's signals, since a handler may call exit(). Calls may nest. */
struct window_hold {
    struct surroundings surroundings;
    uint64_t blocked;
};
void window_hold(struct window_hold *hold) CORE_SYMBOL(window_hold);
void window_release(const struct window_hold *hold) CORE_SYMBOL(window_release);

#endif
