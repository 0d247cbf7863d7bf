/* The part of a run that is exported for a timeline viewer, with its trace if it has one. */
#ifndef MPIPROF_REPORT_EXPORT_EVENTS_RUN_H
#define MPIPROF_REPORT_EXPORT_EVENTS_RUN_H

#include "report/analysis/analysis.h"
#include "report/trace/matching.h"

/* Its texts are legible. */
struct exported_site {
    const char *name;
    const char *wait_name;       /* for a wait at an OpenMP construct; otherwise the same */
    const char *where;           /* "halo.c:88", or "app+0x1a2b"; NULL if unknown, as are these: */
    const char *function, *file; /* that make the call */
    int64_t line;
    const char *io_operation; /* as in struct io_site_row; "" if unknown */
    bool is_buffered;
};

struct exported_run {
    const struct analysis *analysis; /* of the whole job and run */
    struct selection selection;
    struct span span; /* INT64_MIN and INT64_MAX where it has no limit */
    /* Viewers drop negative times, so theirs count from here: 0, or the first event's time. */
    int64_t origin_ns;

    struct trace *trace;             /* NULL if there is none */
    const struct matching *matching; /* NULL if there is none, or it did not fit in memory */
    struct exported_site *sites;     /* one for each of the trace's */
    const char **communicator_names; /* the same */
    struct span *rank_spans;         /* the same: from its start to its end, on corrected clocks */
    bool has_all_events;             /* of the selected ranks: none is dropped or left out */
    struct arena arena;
};

/* Fills in the rest, from the first three members, the trace and the matching. False when out of
 * memory. The arena needs releasing either way. */
bool exported_run_prepare(struct exported_run *run);

static inline bool run_has_rank(const struct exported_run *run, int64_t rank)
{
    return run->selection.rank == UNKNOWN || run->selection.rank == rank;
}

static inline bool run_has_thread(const struct exported_run *run, int64_t thread)
{
    return run->selection.thread == UNKNOWN || run->selection.thread == thread;
}

/* Unlike figure_min() and figure_max(), these take negative times. */
static inline int64_t earlier_ns(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t later_ns(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The nearest time in its span. */
static inline int64_t run_clamp_ns(const struct exported_run *run, int64_t ns)
{
    return earlier_ns(later_ns(ns, run->span.from_ns), run->span.to_ns);
}

/* Whether some of a stretch lies in its span. The stretch may have no length. */
static inline bool run_overlaps(const struct exported_run *run, int64_t start_ns, int64_t end_ns)
{
    return start_ns < run->span.to_ns &&
           (end_ns > run->span.from_ns || start_ns >= run->span.from_ns);
}

#endif
