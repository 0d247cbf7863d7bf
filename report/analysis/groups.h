/* Gathers the rows of a profile that make one row of a report. */
#ifndef MPIPROF_REPORT_ANALYSIS_GROUPS_H
#define MPIPROF_REPORT_ANALYSIS_GROUPS_H

#include "report/base/arena.h"
#include "report/base/place.h"

struct group_key {
    const char *name;
    int64_t number;
    struct source_place place;
};

struct member {
    const struct group_key *key;
    int64_t rank; /* unknown for rows that have none */
    int64_t thread;
    const void *row;
};

/* The key is a row's name and qualifier, and perhaps its place. */
struct grouping {
    enum row_kind kind;
    bool by_place;
};

struct group {
    const struct group_key *key;
    const struct member *members; /* at least one, by rank and thread */
    size_t count;
    struct grouping grouping;
    bool is_part; /* it has only some of the rows with its key */
};

struct groups {
    struct group *items; /* by key */
    size_t count;
};

/* Empty if the arena runs out of memory. */
struct groups groups_gather(const struct profile *profile, struct grouping grouping,
                            struct arena *arena);

/* Merges the group's rows into `sum`, which is a row of their kind, and all zeros at first. */
void group_sum(const struct group *group, void *sum);

/* NULL if there is none. */
const struct group *groups_find(const struct groups *groups, const struct group_key *key);

int group_key_order(const struct group_key *a, const struct group_key *b);

#endif
