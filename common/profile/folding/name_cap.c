#include "common/profile/folding/name_cap.h"

#include "common/profile/folding/fold.h"
#include "common/profile/registry.h"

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
