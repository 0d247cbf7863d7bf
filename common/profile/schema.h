/* How rows are described, so that one piece of code can sort, merge, encode and save them all.
 * A row is a structure whose members are all int64_t, wide_int or const char *. Unknown text is
 * NULL. */
#ifndef MPIPROF_PROFILE_SCHEMA_H
#define MPIPROF_PROFILE_SCHEMA_H

#include "common/base/compiler.h"
#include "common/profile/numbers.h"

#include <stdbool.h>
#include <stddef.h>

enum column_type { COLUMN_NUMBER, COLUMN_WIDE, COLUMN_TEXT };

enum merge_rule {
    MERGE_KEY, /* rows with equal keys become one; rows sort by their keys, in column order */
    MERGE_SUM, /* unknown if either part is */
    MERGE_MIN, /* of the known parts */
    MERGE_MAX,
    MERGE_WITH_PREVIOUS, /* from the row that wins the previous column; the least on a tie */
};

/* What a number measures. Texts, and numbers that only name something, have no unit. */
enum column_unit { UNIT_NONE, UNIT_NS, UNIT_BYTES, UNIT_COUNT, UNIT_FLAG /* 0 or 1 */ };

/* What a column means to the code that serves all tables. */
enum column_role {
    ROLE_NONE,
    ROLE_RANK,        /* whose row it is */
    ROLE_THREAD,      /* of that rank */
    ROLE_PEER,        /* any other rank. With no ROLE_RANK, a row belongs to all its peers. */
    ROLE_NAME,        /* of what was measured: a function, a kind of construct, a file */
    ROLE_QUALIFIER,   /* a number that tells apart things of one name */
    ROLE_PLACE,       /* a module. Of several places, the first is the row's own. */
    ROLE_OFFSET,      /* in that module; the next column */
    ROLE_BEFORE_BODY, /* 1 if the row's place has no line of its own, and the next is the body's */
    ROLE_REGION,      /* a named region; unknown outside any */
    ROLE_STACK,       /* a call stack, which the bound on stacks may replace with a shorter one */
    ROLE_STATE,       /* a thread state, by name */
    ROLE_TIME_BIN,    /* when a bin starts, on the job's axis; see sources/timeline/rows.h */
    ROLE_BIN_WIDTH,   /* the next column; a power of two, of which the start is a multiple */
    ROLE_IDENTITY,    /* describes one rank or thread, so folding makes it unknown */
    ROLE_FOLDED,      /* how many folded ranks the row stands for */
};

struct column {
    const char *name; /* the member's name, and the field's in a saved profile */
    size_t offset;
    enum column_type type;
    enum merge_rule rule;
    bool required; /* never unknown; a column added after a release must not be */
    enum column_unit unit;
    enum column_role role;
};

enum schema_trait {
    /* It describes the job or its code, so it is as true of one rank or thread. */
    SCHEMA_SHARED = 1,
    /* Its names may grow in number with the ranks, so a folded job keeps only so many. */
    SCHEMA_MANY_NAMES = 2,
    /* It describes one moment of one run, so a sum of runs leaves it out. */
    SCHEMA_SNAPSHOT = 4,
    /* Its places are frames of call stacks, so the calls inlined at them are looked up too. */
    SCHEMA_STACK_FRAMES = 8,
    /* Its places are calls of MPI, whose lines a compiler may have lost. With the first of these,
     * a row's name is that of the function that was called. */
    SCHEMA_NAMED_MPI_CALLS = 16,
    SCHEMA_MPI_CALLS = 32,
};

struct schema {
    const char *name; /* of the array in a saved profile */
    size_t row_bytes;
    const struct column *columns;
    size_t column_count;
    unsigned traits;
};

/* Declares `const struct column *each`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared
#define FOR_EACH_COLUMN(each, schema)                                                              \
    for (const struct column *each = (schema)->columns,                                            \
                             *each##_end = each + (schema)->column_count;                          \
         each < each##_end; each++)
// NOLINTEND(bugprone-macro-parentheses)

/* The first that has the role, or NULL. */
static inline const struct column *column_with_role(const struct schema *schema,
                                                    enum column_role role)
{
    FOR_EACH_COLUMN (column, schema)
        if (column->role == role)
            return column;
    return NULL;
}

/* Room for a row of any kind. */
union any_row {
    int64_t numbers[32];
    const char *texts[32];
};

/* Of a COLUMN_NUMBER, as every key is that is not text. */
static inline int64_t *column_number(const struct column *column, const void *row)
{
    return (int64_t *)((const char *)row + column->offset);
}

/* These three serve both widths of number. */
static inline wide_int column_limit(const struct column *column)
{
    return column->type == COLUMN_WIDE ? WIDE_MAX : INT64_MAX;
}

static inline wide_int column_value(const struct column *column, const void *row)
{
    return column->type == COLUMN_WIDE ? *(const wide_int *)((const char *)row + column->offset)
                                       : *column_number(column, row);
}

/* Stops at the column's limit. */
static inline void column_set_value(const struct column *column, void *row, wide_int value)
{
    value = value < column_limit(column) ? value : column_limit(column);
    if (column->type == COLUMN_WIDE)
        *(wide_int *)((char *)row + column->offset) = value;
    else
        *column_number(column, row) = (int64_t)value;
}

static inline const char **column_text(const struct column *column, const void *row)
{
    return (const char **)((const char *)row + column->offset);
}

static inline bool column_is_known(const struct column *column, const void *row)
{
    return column->type == COLUMN_TEXT ? *column_text(column, row) != NULL
                                       : column_value(column, row) != UNKNOWN;
}

static inline void column_set_unknown(const struct column *column, void *row)
{
    if (column->type == COLUMN_TEXT)
        *column_text(column, row) = NULL;
    else
        column_set_value(column, row, UNKNOWN);
}

/* For the files that define schemas. Each sets ROW to its structure first. A column is its member
 * and merge rule, then any unit and role: REQUIRED(time_ns, SUM, UNIT(NS)). */
// clang-format off
#define MEMBER_OF_ROW(member)                                                                      \
    offsetof(ROW, member),                                                                         \
    _Generic(((ROW *)0)->member, int64_t: COLUMN_NUMBER, wide_int: COLUMN_WIDE,                    \
             const char *: COLUMN_TEXT)
#define REQUIRED(member, ...) \
    {#member, MEMBER_OF_ROW(member), .required = true, .rule = MERGE_##__VA_ARGS__}
#define OPTIONAL(member, ...) {#member, MEMBER_OF_ROW(member), .rule = MERGE_##__VA_ARGS__}
// clang-format on
#define UNIT(name) .unit = UNIT_##name
#define ROLE(name) .role = ROLE_##name

#define RANK_KEY REQUIRED(rank, KEY, ROLE(RANK))
#define THREAD_KEY REQUIRED(thread, KEY, ROLE(THREAD))
#define REGION_KEY OPTIONAL(named_region, KEY, ROLE(REGION))
#define STACK_KEY OPTIONAL(stack, KEY, ROLE(STACK))
#define PLACE_COLUMNS(module, offset, rule)                                                        \
    OPTIONAL(module, rule, ROLE(PLACE)), OPTIONAL(offset, rule, ROLE(OFFSET))
#define PLACE_KEY PLACE_COLUMNS(module, offset, KEY)

#define DEFINE_SCHEMA_WITH(name, traits, ...)                                                      \
    static const struct column name##_columns[] = {__VA_ARGS__};                                   \
    _Static_assert(sizeof(ROW) <= sizeof(union any_row), "union any_row is too small");            \
    const struct schema name##_schema = {#name, sizeof(ROW), name##_columns,                       \
                                         COUNT_OF(name##_columns), traits}
#define DEFINE_SCHEMA(name, ...) DEFINE_SCHEMA_WITH(name, 0, __VA_ARGS__)

#endif
