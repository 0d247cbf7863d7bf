#include "common/profile/kinds.h"

#define DECLARATION(kind, name) extern const struct schema name;
#define DECLARATIONS_OF(source) source##_ROW_KINDS(DECLARATION)
#define ENTRY(kind, name) [kind] = &(name),
#define ENTRIES_OF(source) source##_ROW_KINDS(ENTRY)

DECLARATIONS_OF(job)
SOURCES(DECLARATIONS_OF)

const struct schema *schema_of(enum row_kind kind)
{
    static const struct schema *const schemas[] = {ENTRIES_OF(job) SOURCES(ENTRIES_OF)};
    return schemas[kind];
}
