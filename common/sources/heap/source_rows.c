/* The schemas of the heap, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/base/hash.h"
#include "common/sources/heap/rows.h"

#include <string.h>

#define ROW struct heap_row
DEFINE_SCHEMA(heaps, RANK_KEY, REQUIRED(peak_bytes, SUM, UNIT(BYTES)),
              REQUIRED(live_bytes, SUM, UNIT(BYTES)), REQUIRED(sampled_bytes, SUM, UNIT(BYTES)),
              REQUIRED(exact_bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct heap_frame_row
DEFINE_SCHEMA_WITH(heap_frames, SCHEMA_SHARED | SCHEMA_STACK_FRAMES, REQUIRED(site, KEY),
                   REQUIRED(depth, KEY), PLACE_COLUMNS(module, offset, MIN));
#undef ROW

/* Merged spans become their intersection, which is true of every part. */
#define ROW struct heap_site_row
DEFINE_SCHEMA(heap_sites, REQUIRED(site, KEY), RANK_KEY, REQUIRED(peak_bytes, SUM, UNIT(BYTES)),
              REQUIRED(peak_from_step, MAX), REQUIRED(peak_until_step, MIN),
              REQUIRED(at_peak_bytes, SUM, UNIT(BYTES)), REQUIRED(live_bytes, SUM, UNIT(BYTES)),
              REQUIRED(allocated_bytes, SUM, UNIT(BYTES)),
              REQUIRED(sampled_bytes, SUM, UNIT(BYTES)), REQUIRED(blocks, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct static_data_row
DEFINE_SCHEMA_WITH(static_data, SCHEMA_SHARED, REQUIRED(module, KEY),
                   REQUIRED(bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct variable_row
DEFINE_SCHEMA_WITH(variables, SCHEMA_SHARED, REQUIRED(module, KEY), REQUIRED(address, KEY),
                   REQUIRED(name, MAX), REQUIRED(bytes, MAX, UNIT(BYTES)));
#undef ROW

/* A JSON reader that holds numbers as doubles keeps this many. */
enum { SITE_ID_BITS = 53 };

static void read_heap(struct state_reader *reader, const void *record)
{
    const struct heap_record *heap = reader->kept[0] = record;
    profile_add(reader->profile, ROWS_HEAPS,
                &(struct heap_row){reader->process->rank, (int64_t)heap->peak_bytes,
                                   (int64_t)heap->live_bytes, (int64_t)heap->sampled_bytes,
                                   (int64_t)heap->exact_bytes});
}

/* Returns the site's id. */
static int64_t add_frames(struct state_reader *reader, const struct heap_site_record *site)
{
    struct heap_frame_row frames[MOST_HEAP_FRAMES];
    size_t count = min_u64(site->frame_count, MOST_HEAP_FRAMES);
    uint64_t hash = 0;
    for (size_t depth = 0; depth < count; depth++) {
        struct heap_frame_row *frame = &frames[depth];
        reader_resolve(reader, site->frames[depth], &frame->module, &frame->offset);
        if (frame->module)
            hash = hash_add(hash, hash_bytes(frame->module, strlen(frame->module)));
        hash = hash_add(hash, (uint64_t)frame->offset);
    }
    int64_t id = (int64_t)(hash >> (64 - SITE_ID_BITS));
    for (size_t depth = 0; depth < count; depth++) {
        frames[depth].site = id;
        frames[depth].depth = (int64_t)depth;
        profile_add(reader->profile, ROWS_HEAP_FRAMES, &frames[depth]);
    }
    return id;
}

static void read_heap_site(struct state_reader *reader, const void *record)
{
    const struct heap_site_record *site = record;
    const struct heap_record *heap = reader->kept[0];
    if (!heap || !site->allocated_bytes)
        return;
    bool is_at_own_peak = site->live_bytes == site->peak_bytes;
    struct heap_site_row row = {
        .site = add_frames(reader, site),
        .rank = reader->process->rank,
        .peak_bytes = (int64_t)site->peak_bytes,
        .peak_from_step = (int64_t)site->peak_from_step,
        .peak_until_step = (int64_t)(is_at_own_peak ? heap->step : site->peak_until_step),
        .at_peak_bytes = (int64_t)heap_site_at_peak_bytes(site, heap),
        .live_bytes = (int64_t)site->live_bytes,
        .allocated_bytes = (int64_t)site->allocated_bytes,
        .sampled_bytes = (int64_t)site->sampled_bytes,
        .blocks = (int64_t)site->blocks,
    };
    profile_add(reader->profile, ROWS_HEAP_SITES, &row);
}

static void read_static_data(struct state_reader *reader, const void *record)
{
    const struct static_data_record *data = record;
    struct static_data_row row = {.bytes = (int64_t)data->bytes};
    reader_resolve(reader, data->place, &row.module, &(int64_t){0});
    if (row.module)
        profile_add(reader->profile, ROWS_STATIC_DATA, &row);
}

static const struct heap_row *heap_of(const struct profile *profile, int64_t rank)
{
    return profile_find(profile, ROWS_HEAPS, &(struct heap_row){.rank = rank});
}

static bool is_outdone(const struct heap_row *heap, const struct profile *rival)
{
    const struct heap_row *other = heap ? heap_of(rival, heap->rank) : NULL;
    return other && other->peak_bytes >= heap->peak_bytes;
}

static void remove_outdone(struct profile *profile, const struct profile *rival)
{
    struct heap_site_row *sites = profile->sets[ROWS_HEAP_SITES].rows;
    size_t kept = 0;
    FOR_EACH_ROW (heap_site_row, site, profile, ROWS_HEAP_SITES)
        if (!is_outdone(heap_of(profile, site->rank), rival))
            sites[kept++] = *site;
    profile->sets[ROWS_HEAP_SITES].count = kept;

    struct heap_row *heaps = profile->sets[ROWS_HEAPS].rows;
    kept = 0;
    FOR_EACH_ROW (heap_row, heap, profile, ROWS_HEAPS)
        if (!is_outdone(heap, rival))
            heaps[kept++] = *heap;
    profile->sets[ROWS_HEAPS].count = kept;
}

/* A rank never held the peaks of two runs at once, so only the higher stays. */
static void keep_higher_peaks(struct profile *sum, struct profile *run)
{
    if (run->sets[ROWS_HEAPS].count == 0)
        return;
    profile_normalize(sum);
    remove_outdone(run, sum);
    remove_outdone(sum, run);
}

const struct source_rows heap_rows = {
    .records =
        {
            {RECORD_HEAP, sizeof(struct heap_record), read_heap},
            {RECORD_HEAP_SITE, sizeof(struct heap_site_record), read_heap_site},
            {RECORD_STATIC_DATA, sizeof(struct static_data_record), read_static_data},
        },
    .prepare_sum = keep_higher_peaks,
};
