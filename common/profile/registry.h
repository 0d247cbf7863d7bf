/* The schemas and readers of all sources, gathered from common/sources/list.h. */
#ifndef MPIPROF_PROFILE_REGISTRY_H
#define MPIPROF_PROFILE_REGISTRY_H

#include "common/profile/source_rows.h"

const struct schema *schema_of(enum row_kind kind) CORE_SYMBOL(schema_of);

/* Makes an empty profile, which can hold the rows of every source. */
void profile_init(struct profile *profile) CORE_SYMBOL(profile_init);

/* The job's own come first, then those of the list. NULL ends the array. */
extern const struct source_rows *const all_source_rows[] CORE_SYMBOL(all_source_rows);

/* Declares `const struct source_rows *source`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `source` is being declared
#define FOR_EACH_SOURCE_ROWS(source)                                                               \
    for (const struct source_rows *const *source##_at = all_source_rows, *source;                  \
         (source = *source##_at); source##_at++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
