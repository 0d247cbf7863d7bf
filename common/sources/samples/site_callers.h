/* Divides the time of a site of MPI or of file I/O among the stacks that its calls came by.
 *
 * The site's time, call after call, is cut into stretches, each with a point drawn at random. The
 * call that passes the point has its stack taken, which gets the whole stretch, and any of the call
 * that lies beyond. So each stack gets its own time on average, whether its calls are many or long,
 * and whether they sleep or spin. A stretch is long enough to pay for taking the stack. */
#ifndef MPIPROF_SOURCES_SAMPLES_SITE_CALLERS_H
#define MPIPROF_SOURCES_SAMPLES_SITE_CALLERS_H

#include "common/sources/samples/rows.h"

/* Returns the next point. Keeps errno, and is async-signal-safe. */
COLD uint64_t site_callers_add(const struct site_label *site, const struct timing *timing,
                               struct caller_sampling *sampling, enum site_kind kind)
    CORE_SYMBOL(site_callers_add);

/* Whenever a site's time has grown, while the thread is still in the wrapper. */
#define SITE_NOTE_CALLER(site, kind)                                                               \
    do {                                                                                           \
        if (UNLIKELY((site)->timing.ticks >= (site)->point_ticks))                                 \
            (site)->point_ticks =                                                                  \
                site_callers_add(&(site)->label, &(site)->timing, &(site)->callers, kind);         \
    } while (0)

/* For the hooks. The sites start anew too, at their first call. */
void site_callers_begin_run(void);
void site_callers_reset(void);

#endif
