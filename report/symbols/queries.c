#include "report/symbols/queries.h"

static size_t count_below(const struct queries *queries, uint64_t offset)
{
    size_t low = 0, high = queries->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uint64_t)queries->locations[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct queries queries_within(const struct queries *queries, uint64_t low, uint64_t high)
{
    size_t first = count_below(queries, low);
    return (struct queries){queries->locations + first, queries->sites + first,
                            queries->wants_frames + first,
                            excess_u64(count_below(queries, high), first), queries->found};
}
