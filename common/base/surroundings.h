/* Shields the program from the profiler's slow work, and that work from the program's settings. */
#ifndef MPIPROF_BASE_SURROUNDINGS_H
#define MPIPROF_BASE_SURROUNDINGS_H

#include "common/base/compiler.h"

#include <locale.h>
#include <signal.h>

/* Few programs use it, debuggers pass it silently, and one that strays does nothing by default. */
#define SAMPLE_SIGNAL SIGURG

struct surroundings {
    int error_number;
    uint64_t floating_point;
    int cancel_state;
    locale_t locale;
    sigset_t blocked;
    sigset_t pending;
};

/* Of the holds on this thread. Above 0, any of the program's code runs for the profiler. */
extern FAST_THREAD_LOCAL unsigned surroundings_depth CORE_SYMBOL(surroundings_depth);

/* Until the matching restore, this thread is in the C locale, cannot be cancelled, is not
 * sampled, has no traps on floats or doubles, and gets an error in place of SIGPIPE or SIGXFSZ from
 * a failed write. Calls may nest. */
void surroundings_hold(struct surroundings *saved) CORE_SYMBOL(surroundings_hold);

/* Also puts errno back. */
void surroundings_restore(const struct surroundings *saved) CORE_SYMBOL(surroundings_restore);

#endif
