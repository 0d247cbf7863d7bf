/* The user's thin functions, such as a wrapper round MPI, write() or sleep(). A line in one says
 * little, so its caller is named too. */
#ifndef MPIPROF_REPORT_ANALYSIS_WRAPPERS_H
#define MPIPROF_REPORT_ANALYSIS_WRAPPERS_H

#include "report/analysis/samples/samples.h"

struct wrapper {
    const char *function;
    bool has_several_callers;
};

/* By name. */
struct wrappers {
    struct wrapper *items;
    size_t count;
};

struct wrappers wrappers_find(const struct sample_analysis *samples, wide_int wall_ns,
                              struct arena *arena);

/* NULL if the function is none, or is NULL. */
const struct wrapper *wrapper_named(const struct wrappers *wrappers, const char *function);

/* Whether the site's function jumped to the call, so that the path ends in its caller. */
bool site_left_no_frame(const struct source_place *site, const struct call_path *path);

#endif
