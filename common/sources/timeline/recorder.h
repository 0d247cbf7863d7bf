/* Fills the bins of the running process. Each ledger's first check in a new bin brings that thread
 * up to date, and the first of those also scans the sites. So the wrappers know nothing of bins.
 * Every function keeps errno. */
#ifndef MPIPROF_SOURCES_TIMELINE_RECORDER_H
#define MPIPROF_SOURCES_TIMELINE_RECORDER_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* For a sample of a thread that has no ledger. Async-signal-safe. */
void timeline_add_sample(uint64_t time_ns);

/* Says when the axis's zero was, on this process's monotonic clock. The first is for just before
 * the run begins. The second is for after its end, and takes in how far the clock has drifted. */
void timeline_set_zero(int64_t monotonic_ns, uint64_t uncertainty_ns)
    CORE_SYMBOL(timeline_set_zero);
void timeline_confirm_zero(int64_t monotonic_ns, uint64_t uncertainty_ns)
    CORE_SYMBOL(timeline_confirm_zero);

/* For the hooks. */
void recorder_open(bool is_on);
void recorder_restart(void);
void recorder_attach_thread(void);
void recorder_before_resume(void);
void recorder_close(void);
void recorder_forget(void);

#endif
