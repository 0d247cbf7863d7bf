#include "common/profile/folding/fold.h"

#include "common/base/text.h"
#include "common/profile/folding/extremes.h"
#include "common/profile/registry.h"
#include "common/profile/rows/fold_rows.h"

#include <limits.h>
#include <string.h>

static void add_folded_row(struct profile *profile, const struct rank_row *rank)
{
    char program[PATH_MAX] = "";
    if (rank->command)
        text_append(program, sizeof program, "%.*s", (int)strcspn(rank->command, " "),
                    rank->command);
    profile_add(profile, ROWS_FOLDED,
                &(struct folded_row){rank->host, rank->command ? program : NULL, rank->rank, 1,
                                     rank->peak_rss_bytes});
}

/* A rank in a key is renamed even in a listed rank's row, or such rows would grow with the job. */
static void fold_row(const struct schema *schema, void *row, const struct listed_ranks *listed,
                     bool is_folded)
{
    FOR_EACH_COLUMN (column, schema) {
        bool holds_rank = column->role == ROLE_RANK || column->role == ROLE_PEER;
        if (holds_rank && column_is_known(column, row) &&
            (column->rule == MERGE_KEY ? !rank_is_listed(listed, *column_number(column, row))
                                       : is_folded))
            *column_number(column, row) = OTHER_RANKS;
        else if (is_folded && column->role == ROLE_IDENTITY)
            column_set_unknown(column, row);
        else if (is_folded && column->role == ROLE_FOLDED)
            *column_number(column, row) = 1;
    }
}

void row_set_fold(struct row_set *set, const struct schema *schema,
                  const struct listed_ranks *listed)
{
    const struct column *rank = column_with_role(schema, ROLE_RANK);
    for (size_t index = 0; index < set->count; index++) {
        void *row = row_set_at(set, schema, index);
        fold_row(schema, row, listed, rank && !rank_is_listed(listed, *column_number(rank, row)));
    }
}

void profile_add_places(struct profile *places, const struct profile *profile)
{
    static const struct listed_ranks nobody = {1, {OTHER_RANKS}};
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (kind != ROWS_MODULES && !schema_has_extremes(schema_of(kind)))
            continue;
        profile_add_all(places, kind, profile);
        row_set_fold(&places->sets[kind], schema_of(kind), &nobody);
    }
    profile_normalize(places);
}

void profile_fold_unlisted(struct profile *profile, const struct listed_ranks *listed,
                           const struct profile *located)
{
    if (listed->count == 0)
        return;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        if (!rank_is_listed(listed, rank->rank))
            add_folded_row(profile, rank);
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        extremes_add(profile, kind, listed, located);
        row_set_fold(&profile->sets[kind], schema_of(kind), listed);
    }
    profile_normalize(profile);
}

/* The name is the table's first key. Returns whether any name was dropped. */
static bool cap_names(struct profile *profile, enum row_kind kind)
{
    const struct schema *schema = schema_of(kind);
    const struct column *name = column_with_role(schema, ROLE_NAME);
    const char *previous = NULL;
    size_t names = 0;
    for (size_t index = 0; index < profile->sets[kind].count; index++) {
        void *row = (void *)profile_row(profile, kind, index);
        names += *column_text(name, row) != previous;
        previous = *column_text(name, row);
        if (names <= MOST_FOLDED_NAMES)
            continue;
        FOR_EACH_COLUMN (column, schema)
            if (column->role == ROLE_NAME || column->role == ROLE_QUALIFIER)
                column_set_unknown(column, row);
    }
    return names > MOST_FOLDED_NAMES;
}

void profile_cap_names(struct profile *profile)
{
    if (!profile_folded_ranks(profile))
        return;
    bool capped = false;
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (schema_of(kind)->traits & SCHEMA_MANY_NAMES)
            capped |= cap_names(profile, kind);
    if (capped)
        profile_normalize(profile);
}
