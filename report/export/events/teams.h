/* Finds which of a rank's threads ran each parallel region together. A worker's part begins while
 * the thread that opened the region is in it, at the same site. */
#ifndef MPIPROF_REPORT_EXPORT_EVENTS_TEAMS_H
#define MPIPROF_REPORT_EXPORT_EVENTS_TEAMS_H

#include "report/base/catalogue.h"
#include "report/trace/reader.h"

struct team {
    uint64_t hash;    /* of its rank and threads */
    int64_t *threads; /* the one that opens it, then the others in order */
    size_t size;
    uint32_t number; /* in its rank, from 1 up */
};

/* Zeroed, it has none. */
struct teams {
    struct catalogue distinct;
    struct thread_teams *threads; /* as in the trace_rank */
    size_t thread_count;
    struct arena arena;
};

/* Reads the rank's events. On failure, trace->problem says why. It needs releasing either way. */
bool teams_find(struct teams *teams, struct trace *trace, size_t rank_index);
void teams_release(struct teams *teams);

/* To be given each ENTER of a thread in turn. NULL if it is not that of a parallel region, or if
 * the team is in doubt, as where events were dropped. */
const struct team *teams_next(struct teams *teams, size_t thread_index,
                              const struct trace_event *enter);

#endif
