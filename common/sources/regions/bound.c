#include "common/sources/regions/bound.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/regions/rows.h"

#include <stdlib.h>
#include <string.h>

/* No region comes before its parent. */
struct standing {
    int64_t digits, depth, region;
};

static const struct named_region_row *region_find(const struct profile *profile, int64_t region)
{
    return region == UNKNOWN ? NULL
                             : profile_find(profile, ROWS_NAMED_REGIONS,
                                            &(struct named_region_row){.region = region});
}

/* The depth is checked since a damaged region may be among its own parents. */
static struct standing standing_of(const struct profile *profile,
                                   const struct named_region_row *row)
{
    struct standing standing = {.region = row->region};
    for (; row && standing.depth <= NAMED_REGION_DEPTH_LIMIT; standing.depth++) {
        for (const char *next = row->name; next && *next; next++)
            standing.digits += *next >= '0' && *next <= '9';
        row = region_find(profile, row->parent);
    }
    return standing;
}

static int by_standing(const void *left, const void *right)
{
    const struct standing *a = left, *b = right;
    int64_t difference = a->digits != b->digits ? a->digits - b->digits : a->depth - b->depth;
    return difference ? (difference > 0) - (difference < 0)
                      : (a->region > b->region) - (a->region < b->region);
}

static bool is_for_others(const struct named_region_row *row)
{
    return row->name && strcmp(row->name, OTHER_REGIONS) == 0;
}

/* Fills in `is_kept`, by row. Returns whether any region is left over. */
static bool choose(const struct profile *profile, struct standing *standings, bool *is_kept)
{
    const struct named_region_row *first = profile->sets[ROWS_NAMED_REGIONS].rows;
    size_t count = 0;
    FOR_EACH_ROW (named_region_row, row, profile, ROWS_NAMED_REGIONS)
        if (!is_for_others(row))
            standings[count++] = standing_of(profile, row);
    if (count <= MOST_FOLDED_REGIONS)
        return false;
    qsort(standings, count, sizeof *standings, by_standing);
    for (size_t index = 0; index < MOST_FOLDED_REGIONS; index++)
        is_kept[region_find(profile, standings[index].region) - first] = true;
    return true;
}

static int64_t innermost_kept(const struct profile *profile, const struct named_region_row *row,
                              const bool *is_kept)
{
    const struct named_region_row *first = profile->sets[ROWS_NAMED_REGIONS].rows;
    for (int depth = 0; row && depth < NAMED_REGION_DEPTH_LIMIT; depth++) {
        if (is_kept[row - first])
            return row->region;
        row = region_find(profile, row->parent);
    }
    return UNKNOWN;
}

static struct named_region_row others_within(int64_t parent)
{
    uint64_t id = named_path_id(parent == UNKNOWN ? NO_NAMED_REGION : (uint64_t)parent,
                                hash_bytes(OTHER_REGIONS, strlen(OTHER_REGIONS)));
    return (struct named_region_row){(int64_t)id, parent, OTHER_REGIONS};
}

/* `fates` has what each region becomes, by row. */
static void change_ids(struct profile *profile, enum row_kind kind,
                       const struct named_region_row *fates)
{
    const struct named_region_row *first = profile->sets[ROWS_NAMED_REGIONS].rows;
    FOR_EACH_COLUMN (column, profile->schemas[kind]) {
        for (size_t index = 0; column->role == ROLE_REGION && index < profile->sets[kind].count;
             index++) {
            int64_t *region = column_number(column, profile_row(profile, kind, index));
            const struct named_region_row *row = region_find(profile, *region);
            if (row)
                *region = fates[row - first].region;
        }
    }
}

static void join_others(struct profile *profile, const bool *is_kept,
                        struct named_region_row *fates)
{
    struct row_set *set = &profile->sets[ROWS_NAMED_REGIONS];
    const struct named_region_row *rows = set->rows;
    size_t count = set->count;
    for (size_t index = 0; index < count; index++)
        fates[index] = is_kept[index]
                           ? rows[index]
                           : others_within(innermost_kept(profile, &rows[index], is_kept));
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kind != ROWS_NAMED_REGIONS)
            change_ids(profile, kind, fates);
    set->count = 0;
    for (size_t index = 0; index < count; index++)
        profile_add(profile, ROWS_NAMED_REGIONS, &fates[index]);
    profile_normalize(profile);
}

void named_regions_bound(struct profile *part)
{
    size_t count = part->sets[ROWS_NAMED_REGIONS].count;
    if (count <= MOST_FOLDED_REGIONS ||
        !profile_find(part, ROWS_RANKS, &(struct rank_row){.rank = OTHER_RANKS}))
        return;
    struct standing *standings = calloc(count, sizeof *standings);
    struct named_region_row *fates = calloc(count, sizeof *fates);
    bool *is_kept = calloc(count, sizeof *is_kept);
    if (!standings || !fates || !is_kept)
        part->out_of_memory = true;
    else if (choose(part, standings, is_kept))
        join_others(part, is_kept, fates);
    free(standings);
    free(fates);
    free(is_kept);
}
