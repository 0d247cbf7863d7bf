/* Go's runtime preempts a thread with the sample signal, and sends that thread no other until this
 * one has arrived. It calls the kernel itself, so one that merges with a pending sample is lost
 * unseen, and a later garbage collection may wait for ever. It does expect signals for no reason,
 * so a thread that has gone long without one is given a sample. Async-signal-safe. */
#ifndef MPIPROF_SOURCES_SAMPLES_GO_RUNTIME_H
#define MPIPROF_SOURCES_SAMPLES_GO_RUNTIME_H

#include <signal.h>
#include <stdbool.h>

bool go_runtime_has_set(const struct sigaction *action);

/* Call for each signal on this thread. Returns whether Go's handler is to get it. */
bool go_runtime_wants(bool is_programs);

#endif
