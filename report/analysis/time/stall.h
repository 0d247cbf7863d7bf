/* The end of an unfinished job, in which calls were waiting that never returned. */
#ifndef MPIPROF_REPORT_ANALYSIS_TIME_STALL_H
#define MPIPROF_REPORT_ANALYSIS_TIME_STALL_H

#include "report/analysis/analysis.h"

struct stall {
    double ns;        /* up to the job's end; 0 if nothing was waiting */
    int64_t from_ns;  /* on the time axis */
    bool is_of_all;   /* no rank went on through most of it */
    bool is_in_teams; /* it is of threads that wait in OpenMP, and no rank waits in MPI as long */
};

/* The analysis is of a whole run. */
struct stall stall_find(const struct analysis *run);

/* For how long before the job's end a rank was not seen. */
double rank_unseen_ns(const struct analysis *run, const struct rank_row *rank);

/* Whether a rank's last call, which may be NULL, was waiting for other ranks at the rank's end. */
bool last_call_is_waiting(const struct analysis *run, const struct last_call_row *call);

#endif
