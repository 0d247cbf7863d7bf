/* The routes by which the user's code reached a site of MPI, I/O, sleep or OpenMP: directly,
 * through a library, or through a thin wrapper of its own. */
#ifndef MPIPROF_REPORT_ANALYSIS_ROUTES_H
#define MPIPROF_REPORT_ANALYSIS_ROUTES_H

#include "common/sources/openmp/rows.h"
#include "report/analysis/groups.h"
#include "report/analysis/own_code.h"
#include "report/analysis/wrappers.h"

struct route {
    struct source_place line;          /* the user's innermost; the site itself if none is known */
    const struct code_function *entry; /* of the library that `line` called; or NULL */
    const struct code_line *caller;    /* of the wrapper that holds `line`; or NULL */

    bool is_by_caller; /* the wrapper has other callers too */
    bool estimated;
    wide_int time_ns;
    wide_int calls; /* may be unknown */
    double share;   /* of the site's time */
};

/* Longest first. */
struct routes {
    struct route *items;
    size_t count;
};

struct route_index {
    const struct sample_analysis *samples;
    struct wrappers wrappers;
    struct region_route **regions; /* the parallel regions that libraries open, by place */
    size_t region_count;
};

struct route_index routes_index(const struct sample_analysis *samples, wide_int wall_ns,
                                struct arena *arena);

static inline struct route route_straight_to(struct source_place site)
{
    return (struct route){site, .calls = UNKNOWN, .share = 1};
}

struct route route_of_caller(const struct route_index *index, const struct site_caller *caller);

/* These take one rank, or UNKNOWN for all. The result is empty where no stack is known. */
struct routes routes_to_site(const struct route_index *index, enum site_kind kind,
                             const struct group_key *site, int64_t rank, struct arena *arena);
struct routes routes_to_sleep(const struct route_index *index, const struct blocked_site *site,
                              int64_t rank, struct arena *arena);

/* The longest of a rank's, or else of the job's, or else the straight one. */
struct route route_to_site(const struct route_index *index, enum site_kind kind,
                           const struct group_key *site, int64_t rank, struct arena *arena);

/* A construct in a library has the route to its region. */
struct route route_to_construct(const struct route_index *index, const struct construct_row *row);

/* The position of the same route in a list, or the list's count. */
size_t routes_find(const struct routes *routes, const struct route *route);

/* The line to change: the user's innermost or, where that has several callers, the caller's. */
struct source_place route_place(const struct route *route);

/* Whether it says more than its site does. */
bool route_is_indirect(const struct route *route, const struct source_place *site);

static inline bool route_is_nearly_all(const struct route *route)
{
    return route->share >= 0.9;
}

/* The name of its entry, or NULL. */
const char *route_entry_name(const struct route *route);

/* For the call `name`: "MPI_Recv (halo.c:88)", "MPI_Recv (comm.c:5), called from solve (cg.c:52)"
 * or "KSPSolve, called from main (ksp.c:18)". `goes_on` closes a clause with a comma. */
struct phrase phrase_route(const char *name, const struct route *route, bool goes_on);

/* The same for figures that are the whole site's, of which the route may have only most. The call
 * is always named: "MPI_File_write_at in H5Dwrite, called from save (io.c:9)". */
struct phrase phrase_site_by_route(const char *name, const struct route *route, bool goes_on);

/* The same with no call: "exchange (halo.c:88)", and so on. */
struct phrase phrase_route_place(const struct route *route, bool goes_on);

#endif
