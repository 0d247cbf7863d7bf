/* Sums of exact waits: by site and cause, and within those by who waited and who was late. */
#ifndef MPIPROF_REPORT_TRACE_WAIT_LIST_H
#define MPIPROF_REPORT_TRACE_WAIT_LIST_H

#include "report/base/catalogue.h"
#include "report/base/place.h"

enum wait_kind {
    LATE_SENDER,
    LATE_RECEIVER,
    LATE_PROGRESS, /* the partner had begun its part, but it moved only once that was back in MPI */
    LATE_MEMBER,
    LATE_ROOT,
    EARLY_ROOT,
    MPI_WAIT_KIND_COUNT,
    LATE_THREAD = MPI_WAIT_KIND_COUNT,
    LATE_TASK,
    HELD_LOCK,
    WAIT_KIND_COUNT
};

/* Sites that have one name and place are one. */
struct traced_site {
    const char *name;
    struct source_place place;
    bool is_mpi;
    bool only_polls;     /* its failed polls are a loop that does no work */
    bool hides_partners; /* it may wait for ranks that the trace does not name */
};

/* The rank or thread that has the most of some time. Both are 0 if there is none. */
struct main_share {
    int64_t number, time_ns;
};

static inline void main_share_offer(struct main_share *main, int64_t number, wide_int time_ns)
{
    if (time_ns > main->time_ns)
        *main = (struct main_share){number, time_ns < INT64_MAX ? (int64_t)time_ns : INT64_MAX};
}

struct exact_wait {
    const struct traced_site *site;
    int64_t kind;
    int64_t number; /* of the waiter or the late one; unknown in a sum over them */
    wide_int wait_ns;
    int64_t count;
    struct main_share waiter, late; /* in such a sum */
};

/* A waiter is a rank. Who is late is a rank in MPI, and a thread of the waiter's rank in OpenMP. */
struct wait_list {
    struct catalogue sites, by_waiter, by_late; /* of exact_wait; once closed, the longest first */
    wide_int wait_ns;
    wide_int whole_ns; /* in all the calls or waits that were looked at */
};

struct wait_list wait_list_open(struct arena *arena);

/* `late` may be unknown. */
void wait_list_add(struct wait_list *list, const struct traced_site *site, enum wait_kind kind,
                   int64_t waiter, int64_t late, int64_t wait_ns);

void wait_list_close(struct wait_list *list);

/* By name and place. Either may be NULL. */
int traced_site_order(const struct traced_site *a, const struct traced_site *b);

#endif
