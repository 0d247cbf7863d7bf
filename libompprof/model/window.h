/* Follows selective profiling. Events are recorded even while it is stopped, since constructs may
 * span a start. They add no time then, and what they add to counts is taken back. */
#ifndef MPIPROF_OMPPROF_MODEL_WINDOW_H
#define MPIPROF_OMPPROF_MODEL_WINDOW_H

#include "common/core/window/window.h"

void recorders_follow_window(enum window_event event);

#endif
