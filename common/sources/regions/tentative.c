#include "common/sources/regions/tentative.h"

#include "common/sources/regions/rows.h"
#include "common/sources/timeline/rows.h"
#include "common/sources/trace/rows.h"

/* A table's value for a region whose id changes. Ids have 53 bits. */
#define CHANGES (UINT64_C(1) << 62)
#define VANISHES (UINT64_C(1) << 63)

static uint64_t fate_of(const struct table *fates, int64_t region)
{
    return region > 0 ? (uintptr_t)table_find(fates, (uint64_t)region) : 0;
}

static int64_t final_id(const struct table *fates, int64_t region)
{
    uint64_t fate = fate_of(fates, region);
    return fate ? known_region(fate & ~(CHANGES | VANISHES)) : region;
}

/* A path's record comes after its parent's. False when out of memory. */
static bool decide(struct table *fates, const struct named_path_record *path)
{
    uint64_t parents_fate = fate_of(fates, (int64_t)path->parent);
    if (path->region == NO_NAMED_REGION || (path->certainty == PATH_CERTAIN && !parents_fate))
        return true;
    uint64_t parent = parents_fate ? parents_fate & ~(CHANGES | VANISHES) : path->parent;
    uint64_t fate = path->certainty == PATH_TENTATIVE
                        ? parent | VANISHES
                        : named_path_id(parent, hash_bytes(path->name, strlen(path->name)));
    struct table_entry *entry = table_claim(fates, path->region);
    if (entry)
        entry->value = (void *)(uintptr_t)(fate | CHANGES);
    return entry != NULL;
}

static void settle_names(struct row_set *set, const struct table *fates)
{
    struct named_region_row *rows = set->rows;
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++) {
        rows[index].parent = final_id(fates, rows[index].parent);
        if (!(fate_of(fates, rows[index].region) & VANISHES))
            rows[kept++] = rows[index];
    }
    set->count = kept;
}

static void settle_visits(struct row_set *set, const struct table *fates)
{
    struct named_region_thread_row *rows = set->rows;
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++) {
        if (fate_of(fates, rows[index].region) & VANISHES)
            rows[index].calls = rows[index].serial = 0;
        if (final_id(fates, rows[index].region) != UNKNOWN)
            rows[kept++] = rows[index];
    }
    set->count = kept;
}

static void settle_bins(struct row_set *set, const struct table *fates)
{
    struct timeline_region_row *rows = set->rows;
    for (size_t index = 0; index < set->count; index++)
        if (fate_of(fates, rows[index].region) & VANISHES)
            rows[index].calls = 0;
}

/* The reader of a trace passes over the events of a site that has no row. */
static void settle_trace_sites(struct row_set *set, const struct table *fates)
{
    struct trace_site_row *rows = set->rows;
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++) {
        if (fate_of(fates, rows[index].region) & VANISHES)
            continue;
        rows[index].region = final_id(fates, rows[index].region);
        rows[kept++] = rows[index];
    }
    set->count = kept;
}

static void change_ids(struct profile *profile, enum row_kind kind, const struct table *fates)
{
    FOR_EACH_COLUMN (column, profile->schemas[kind]) {
        for (size_t index = 0; column->role == ROLE_REGION && index < profile->sets[kind].count;
             index++) {
            int64_t *region = column_number(column, profile_row(profile, kind, index));
            *region = final_id(fates, *region);
        }
    }
}

void tentative_regions_settle(struct state_reader *reader)
{
    struct profile *profile = reader->profile;
    struct table fates;
    table_init(&fates);
    for (size_t index = 0; index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        for (size_t n = 0; block->kind == RECORD_NAMED_PATH && n < block->record_count; n++)
            if (!decide(&fates, (const void *)(block->records + n * block->record_bytes)))
                profile->out_of_memory = true;
    }
    if (fates.count) {
        settle_names(&profile->sets[ROWS_NAMED_REGIONS], &fates);
        settle_visits(&profile->sets[ROWS_NAMED_REGION_THREADS], &fates);
        settle_bins(&profile->sets[ROWS_TIMELINE_REGIONS], &fates);
        settle_trace_sites(&profile->sets[ROWS_TRACE_SITES], &fates);
        for (int kind = 0; kind < ROW_KIND_COUNT; kind++)
            change_ids(profile, kind, &fates);
    }
    table_release(&fates);
}
