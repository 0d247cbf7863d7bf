/* One cause of lost time. */
#ifndef MPIPROF_REPORT_FINDINGS_FINDING_H
#define MPIPROF_REPORT_FINDINGS_FINDING_H

#include "report/base/place.h"

/* The other activities are named as their states are. */
#define ACTIVITY_COMPUTE "compute"

struct finding {
    const char *kind;
    int64_t from_ns, to_ns; /* unknown unless the flaw holds for only a part of the run */
    const char *title;
    const char *severity;       /* "high", "medium", "low", or "note" if the cost is unknown */
    wide_int cost_ns;           /* thread time lost, which no other finding has */
    wide_int gain_ns;           /* the predicted fall in wall time, if this alone were fixed */
    struct source_place place;  /* the user's own line, as the cause's is */
    const char *entry;          /* the library function that it called, or NULL */
    struct source_place caller; /* of the thin wrapper that lost the time; otherwise unknown */
    int64_t cause_rank;
    int64_t cause_thread;
    struct source_place cause_place;
    const char *cause_entry;
    struct source_place cause_caller;
    const char *cause_activity; /* what was late; NULL where nothing was */
    char text[1024];            /* printable ASCII */
};

/* The costliest first. */
struct findings {
    struct finding *items;
    size_t count;
    const char *withheld; /* why some or all were not looked for, as a sentence; or NULL */
};

/* A finding costs at least this much of all thread time, and of any run. */
enum { LEAST_FINDING_PERCENT = 3, LEAST_FINDING_NS = 5 * 1000 * 1000 };

#endif
