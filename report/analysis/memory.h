/* What occupied the job's memory: the heap by allocating line and by rank, and static variables. */
#ifndef MPIPROF_REPORT_ANALYSIS_MEMORY_H
#define MPIPROF_REPORT_ANALYSIS_MEMORY_H

#include "common/sources/heap/rows.h"
#include "report/analysis/spread.h"

struct heap_line {
    struct source_place place;
    struct heap_site_row sum; /* over ranks */
    /* The line allocates at several addresses, whose peaks did not all coincide. */
    bool peak_is_lower_bound;
    struct spread peaks;
};

/* One line on one rank. */
struct heap_share {
    const struct heap_line *line;
    struct heap_site_row sum;
};

struct rank_heap {
    const struct heap_row *row;
    const struct heap_share *shares; /* that were live at its peak, the largest first */
    size_t share_count;
};

/* A variable, or with no name all of a module's writable data. */
struct static_item {
    const char *name;
    const char *module_name;
    wide_int bytes;
};

struct memory_analysis {
    struct heap_row total;   /* over ranks */
    struct rank_heap *ranks; /* none if memory was not tracked */
    size_t rank_count;
    struct heap_line **lines; /* the highest peak first */
    size_t line_count;
    const struct heap_share *shares; /* of every line on every rank */
    size_t share_count;
    struct static_item *variables, *modules; /* the largest first */
    size_t variable_count, module_count;
};

struct memory_analysis memory_analyse(const struct profile *profile, struct arena *arena);

#endif
