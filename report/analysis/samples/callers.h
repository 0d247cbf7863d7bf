/* The call stacks that led to each site of MPI, of file I/O and of blocked time. A site's total is
 * exact. Its division among the stacks is an estimate, unless the run had --stacks. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_CALLERS_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_CALLERS_H

#include "report/analysis/samples/sleeps.h"

/* One way by which a site was reached. */
struct site_caller {
    const char *name; /* "MPI_Recv" or "pwrite"; for blocked time, the reason */
    struct source_place site;
    /* It ends at the site's own call. NULL for time whose stack is unknown. */
    const struct call_path *path;
    int64_t rank; /* unknown in a sum over ranks */

    wide_int time_ns;
    wide_int before_init_ns; /* of I/O; not a part of time_ns */
    wide_int calls;          /* unknown unless each was seen */
    bool estimated;
};

/* Longest first, by both times together. */
struct site_callers {
    struct site_caller *items;
    size_t count;
    wide_int time_ns, before_init_ns; /* of all of them, which for one site are that site's */
};

/* Those of all sites and ranks, by name, site and rank. */
struct caller_index {
    struct site_callers of_kind[SITE_KIND_COUNT];
};

struct caller_index callers_gather(const struct code *code, struct arena *arena);

/* These take one rank, or UNKNOWN for all. The result is empty if no stacks were recorded, as in
 * older profiles, and when the arena runs out of memory. */
struct site_callers callers_of_site(const struct caller_index *index, enum site_kind kind,
                                    const char *name, const struct source_place *site, int64_t rank,
                                    struct arena *arena);
struct site_callers callers_of_blocked_site(const struct blocked_site *site, int64_t rank,
                                            struct arena *arena);

/* The part of a site's path above the site's own function. NULL if nothing called that. */
const struct call_path *path_above_site(const struct source_place *site,
                                        const struct call_path *path);

/* Of every site of that kind, summed over ranks. Their paths start above the site's function, and
 * are NULL where nothing called that. Time whose stack is unknown has `unknown` as its path. */
struct site_callers callers_above_sites(const struct caller_index *index, enum site_kind kind,
                                        const struct call_path *unknown, struct arena *arena);

/* The caller's part of its site's time, from 0 to 1. It divides any part of that time too, such as
 * the waiting. */
double caller_share(const struct site_callers *callers, const struct site_caller *caller);

#endif
