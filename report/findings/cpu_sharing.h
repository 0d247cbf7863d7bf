/* Threads that have too few CPUs between them, or lose them to other processes. */
#ifndef MPIPROF_REPORT_FINDINGS_CPU_SHARING_H
#define MPIPROF_REPORT_FINDINGS_CPU_SHARING_H

#include "report/findings/diagnosis.h"

/* The subject of such a charge. */
struct shared_cpus {
    const struct load *load; /* of a rank that runs on them */
    const char *list;        /* NULL for all of the host's */
    double count;
    double threads; /* that work there */
    /* These are 0 unless the time with no core was measured. */
    double library_threads; /* a part of `threads` */
    double useful_ns;       /* of all those threads */
    double no_core_ns;
    const struct thread_summary *starved; /* most of all */
    bool has_other_processes;
    bool are_unbound; /* so the kernel may have put two on one CPU while another was free */
    bool is_noise;    /* no finding, but nor are the waits that it causes */
    double lost_ns;   /* of wall time */
};

/* In a list such as "0-3,8". */
double count_cpus(const char *list);

/* From the measured time with no core. */
void charge_starvation(struct diagnosis *diagnosis);

/* For a profile without that: from the threads' CPU time and binding. */
void charge_cpu_sharing(struct diagnosis *diagnosis);

#endif
