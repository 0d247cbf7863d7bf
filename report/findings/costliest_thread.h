/* The thread that loses most of some time of its own, and whether the others lose it too. */
#ifndef MPIPROF_REPORT_FINDINGS_COSTLIEST_THREAD_H
#define MPIPROF_REPORT_FINDINGS_COSTLIEST_THREAD_H

#include "report/findings/diagnosis.h"

struct costliest_thread {
    const struct thread_summary *thread; /* NULL if none loses any */
    struct phrase name;                  /* "Rank 3", "Thread 1 of rank 3" or "The program" */
    struct phrase subject;               /* for a title: the same, or "Every rank" */
    bool is_alone;                       /* it has most of the loss */
};

/* Also makes it the cause. */
struct costliest_thread costliest_thread(const struct diagnosis *diagnosis, lost_time *lost_ns,
                                         struct finding *finding);

#endif
