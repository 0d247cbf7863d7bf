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

/* Columns of one schema, such as COLUMN(task_row, runs) | COLUMN(task_row, rank). */
typedef uint32_t column_set;
#define COLUMN_AT(offset) ((column_set)1 << (offset) / sizeof(int64_t))
#define COLUMN(tag, member) COLUMN_AT(offsetof(struct tag, member))

/* The functions below give no groups when the arena runs out of memory. */
struct groups {
    struct group *items;
    size_t count;
};

struct group {
    const struct group_key *key;
    const void *sum;              /* its rows merged by their schema, with the keys of the first */
    const struct member *members; /* at least one, by rank and thread */
    size_t count;
    const struct profile *profile;
    enum row_kind kind;
    bool by_place;
    bool is_part;        /* it has only some of the rows with its key */
    struct groups parts; /* from groups_divide() */
};

/* Declares `const struct group *each`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared
#define FOR_EACH_GROUP(each, groups)                                                               \
    for (const struct group *each = (groups).items;                                                \
         each && each < (groups).items + (groups).count; each++)
// NOLINTEND(bugprone-macro-parentheses)

/* In the order of their keys. A key is a row's name and qualifier, and perhaps its place. */
struct groups groups_gather(const struct profile *profile, enum row_kind kind, bool by_place,
                            struct arena *arena);

/* Gives each group a part for each value of the columns, in their order. A place is named by its
 * module's column. Returns the parts of all the groups as one list. */
struct groups groups_divide(struct groups groups, column_set columns, struct arena *arena);

/* A copy, with the largest group_value() first. Groups that tie keep their first order. */
struct groups groups_sorted(struct groups groups, column_set columns, struct arena *arena);

/* The same for groups_gather(), with no copy. */
struct groups groups_gather_sorted(const struct profile *profile, enum row_kind kind, bool by_place,
                                   column_set columns, struct arena *arena);

/* The group's figures in those columns, added up. */
wide_int group_value(const struct group *group, column_set columns);

/* Among groups in the order of their keys. NULL if there is none. */
const struct group *groups_find(const struct groups *groups, const struct group_key *key);

int group_key_order(const struct group_key *a, const struct group_key *b);

#endif
