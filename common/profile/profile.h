/* A profile: sets of rows, of one rank or of a whole job. One merge, which is associative and
 * commutative, serves threads, ranks and saved files. */
#ifndef MPIPROF_PROFILE_PROFILE_H
#define MPIPROF_PROFILE_PROFILE_H

#include "common/profile/kinds.h"
#include "common/profile/row_set.h"

/* Made by profile_init(), in registry.h. */
struct profile {
    const struct schema *const *schemas; /* by kind */
    struct row_set sets[ROW_KIND_COUNT];
    struct string_pool strings; /* within a profile, equal texts have equal pointers */
    bool out_of_memory;         /* rows were lost; stays set */
};

/* Leaves it empty. */
void profile_release(struct profile *profile) CORE_SYMBOL(profile_release);

/* Appends a copy of the row and of its texts. Rows of that kind may move. */
void profile_add(struct profile *profile, enum row_kind kind, const void *row)
    CORE_SYMBOL(profile_add);

/* Appends another profile's rows of one kind. */
void profile_add_all(struct profile *into, enum row_kind kind, const struct profile *other)
    CORE_SYMBOL(profile_add_all);

/* Normalizes every set. */
void profile_normalize(struct profile *profile) CORE_SYMBOL(profile_normalize);

/* Adds another profile's rows, and normalizes. */
void profile_merge(struct profile *into, const struct profile *other) CORE_SYMBOL(profile_merge);

/* In a normalized profile, the row with the same keys as `keys`, or NULL. */
const void *profile_find(const struct profile *profile, enum row_kind kind, const void *keys)
    CORE_SYMBOL(profile_find);

static inline const void *profile_row(const struct profile *profile, enum row_kind kind,
                                      size_t index)
{
    return row_set_at(&profile->sets[kind], profile->schemas[kind], index);
}

/* FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS) declares `const struct rank_row *rank`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared
#define FOR_EACH_ROW(tag, row, profile, kind)                                                      \
    for (const struct tag *row = (profile)->sets[kind].rows,                                       \
                          *row##_end = row ? row + (profile)->sets[kind].count : NULL;             \
         row != row##_end; row++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
