#include "report/compare/merge_heaps.h"

#include "common/profile/rows/heap_rows.h"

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

void heaps_keep_higher(struct profile *a, struct profile *b)
{
    remove_outdone(b, a);
    remove_outdone(a, b);
}
