#include "common/core/source.h"

#include <stdatomic.h>

const struct source *_Atomic registered_sources[MOST_SOURCES + 1];

void source_register(const struct source *source)
{
    for (size_t index = 0; index < MOST_SOURCES; index++) {
        const struct source *there = NULL;
        if (atomic_compare_exchange_strong(&registered_sources[index], &there, source) ||
            there == source)
            return;
    }
}

size_t source_count(void)
{
    size_t count = 0;
    while (registered_sources[count])
        count++;
    return count;
}
