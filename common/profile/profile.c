#include "common/profile/profile.h"

#include <stdlib.h>

void profile_release(struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        free(profile->sets[kind].rows);
    string_pool_release(&profile->strings);
    *profile = (struct profile){.schemas = profile->schemas};
    string_pool_init(&profile->strings);
}

void profile_add(struct profile *profile, enum row_kind kind, const void *row)
{
    if (!row_set_add(&profile->sets[kind], profile->schemas[kind], row, &profile->strings))
        profile->out_of_memory = true;
}

void profile_add_all(struct profile *into, enum row_kind kind, const struct profile *other)
{
    for (size_t index = 0; index < other->sets[kind].count; index++)
        profile_add(into, kind, profile_row(other, kind, index));
    into->out_of_memory |= other->out_of_memory;
}

void profile_normalize(struct profile *profile)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        row_set_normalize(&profile->sets[kind], profile->schemas[kind]);
}

void profile_merge(struct profile *into, const struct profile *other)
{
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        profile_add_all(into, kind, other);
    profile_normalize(into);
}

const void *profile_find(const struct profile *profile, enum row_kind kind, const void *keys)
{
    return row_set_find(&profile->sets[kind], profile->schemas[kind], keys);
}
