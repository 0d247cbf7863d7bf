/* The rows that say where each thread was, in a job that had not finished. */
#ifndef MPIPROF_PROFILE_UNFINISHED_ROWS_H
#define MPIPROF_PROFILE_UNFINISHED_ROWS_H

#include "common/profile/schema.h"

#define END_INCOMPLETE "incomplete"

/* A thread's latest MPI call, other than a query. */
struct last_call_row {
    int64_t rank;
    int64_t thread;
    const char *stance; /* "inside" it, "polling" it again and again in vain, or "after" it */
    const char *name;
    const char *module;
    int64_t offset;
    int64_t elapsed_ns; /* in that stance */
};

/* One thing that such a call waits for: a rank, or a collective on a communicator. With neither,
 * it is something that the profiler cannot name, or with `any_source` a message from anyone. */
struct awaited_row {
    int64_t rank;
    int64_t thread;
    int64_t peer;
    int64_t communicator;
    int64_t any_source;
};

/* A rank's part in a communicator that it has not freed. */
struct membership_row {
    int64_t communicator; /* a number that is the same on all its members */
    int64_t rank;
    int64_t size;
    int64_t collectives; /* that the rank has begun on it */
};

extern const struct schema last_calls_schema, awaited_schema, memberships_schema;

#endif
