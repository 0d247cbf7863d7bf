#include "common/core/process/listed_sources.h"

#include "common/core/source.h"
#include "common/sources/list.h"

#define DECLARATION(name) extern const struct source name##_source;
#define ENTRY(name) &name##_source,

SOURCES(DECLARATION)

void listed_sources_register(void)
{
    static const struct source *const listed[] = {SOURCES(ENTRY)};
    _Static_assert(COUNT_OF(listed) <= MOST_SOURCES / 2, "plug-ins need room too");
    for (size_t index = 0; index < COUNT_OF(listed); index++)
        source_register(listed[index]);
}
