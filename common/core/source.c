#include "common/core/source.h"

#include <stdatomic.h>

static const struct source *_Atomic sources[MOST_SOURCES + 1];

void source_register(const struct source *source)
{
    for (size_t index = 0; index < MOST_SOURCES; index++) {
        const struct source *there = NULL;
        if (atomic_compare_exchange_strong(&sources[index], &there, source) || there == source)
            return;
    }
}

size_t source_count(void)
{
    size_t count = 0;
    while (sources[count])
        count++;
    return count;
}

const struct source *source_at(size_t index)
{
    return sources[index];
}
