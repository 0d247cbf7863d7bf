/* What the charges and the explanation of file I/O share. */
#ifndef MPIPROF_REPORT_FINDINGS_FILE_IO_H
#define MPIPROF_REPORT_FINDINGS_FILE_IO_H

#include "report/findings/diagnosis.h"

/* The part of a thread's time in I/O with no core that is a lack of cores. Each wake-up after a
 * wait for the disk also waits for a core, and what stretches I/O beyond its other work is the
 * I/O's own cost. */
static inline double starved_in_io_ns(const struct thread_summary *thread)
{
    const wide_int *ns = thread->time.state_ns;
    double no_core_ns = thread_mean_ns(thread, thread->time.no_core_ns, STATE_BIT(THREAD_IO));
    double rest_ns = fmax(thread_mean_ns(thread, ns, STATE_BIT(THREAD_IO)) - no_core_ns, 0);
    if (ns[THREAD_USEFUL] <= 0)
        return no_core_ns;
    return fmin(no_core_ns, rest_ns * (double)ns[THREAD_CPU_WAIT] / (double)ns[THREAD_USEFUL]);
}

/* A thread's time in file I/O and in the work for it, less that. */
lost_time thread_io_ns;

/* Whether a charge is for waiting that file I/O causes. */
bool charge_is_wait_for_io(const struct charge *charge);

#endif
