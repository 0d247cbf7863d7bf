#include "common/profile/heap_records.h"

#include "common/base/hash.h"
#include "common/profile/rows/heap_rows.h"
#include "common/profile/state/state_reader.h"

#include <string.h>

/* A JSON reader that holds numbers as doubles keeps this many. */
enum { SITE_ID_BITS = 53 };

void read_heap(struct state_reader *reader, const void *record)
{
    const struct heap_record *heap = reader->heap = record;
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

void read_heap_site(struct state_reader *reader, const void *record)
{
    const struct heap_site_record *site = record;
    if (!reader->heap || !site->allocated_bytes)
        return;
    bool is_at_own_peak = site->live_bytes == site->peak_bytes;
    struct heap_site_row row = {
        .site = add_frames(reader, site),
        .rank = reader->process->rank,
        .peak_bytes = (int64_t)site->peak_bytes,
        .peak_from_step = (int64_t)site->peak_from_step,
        .peak_until_step = (int64_t)(is_at_own_peak ? reader->heap->step : site->peak_until_step),
        .at_peak_bytes = (int64_t)heap_site_at_peak_bytes(site, reader->heap),
        .live_bytes = (int64_t)site->live_bytes,
        .allocated_bytes = (int64_t)site->allocated_bytes,
        .sampled_bytes = (int64_t)site->sampled_bytes,
        .blocks = (int64_t)site->blocks,
    };
    profile_add(reader->profile, ROWS_HEAP_SITES, &row);
}

void read_static_data(struct state_reader *reader, const void *record)
{
    const struct static_data_record *data = record;
    struct static_data_row row = {.bytes = (int64_t)data->bytes};
    reader_resolve(reader, data->place, &row.module, &(int64_t){0});
    if (row.module)
        profile_add(reader->profile, ROWS_STATIC_DATA, &row);
}
