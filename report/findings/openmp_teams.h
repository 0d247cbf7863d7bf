/* What one rank's threads did in one parallel region. */
#ifndef MPIPROF_REPORT_FINDINGS_OPENMP_TEAMS_H
#define MPIPROF_REPORT_FINDINGS_OPENMP_TEAMS_H

#include "report/findings/diagnosis.h"

struct team {
    const struct construct_row **rows; /* the region's own, and those directly in it */
    size_t count;
    const struct load *load;
    const struct region_row *region;    /* NULL for constructs outside any */
    const struct construct_row *opener; /* one of the region's own rows */
    double threads;

    double mutex_wait_ns;
    double other_wait_ns;
    double uneven_work_ns; /* the wait that the threads' totals of work explain */
    double barriers;       /* passed by each thread, the closing ones included */
    double scheduling_ns;  /* of its loops, which is part of the region's management */
    double tasks;
    double task_run_ns;
    const struct construct_row *longest_task; /* NULL if there are no tasks */
};

struct teams {
    struct team *items;
    size_t count;
};

/* Of the constructs within the measured time. */
struct teams teams_gather(const struct diagnosis *diagnosis);

/* Whether the sample was taken directly in the team's region, which it must have. */
bool team_has_sample(const struct team *team, const struct sample_row *row);

bool team_has(const struct team *team, const char *kind);

bool construct_is_mutex(const struct construct_row *row);

/* 0 if none was found. */
double construct_scheduling_ns(const struct construct_row *row);

#endif
