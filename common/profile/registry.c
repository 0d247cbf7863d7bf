#include "common/profile/registry.h"

#define DECLARE_SCHEMA(kind, name) extern const struct schema name;
#define DECLARE(source)                                                                            \
    source##_ROW_KINDS(DECLARE_SCHEMA) extern const struct source_rows source##_rows;
#define SCHEMA(kind, name) [kind] = &(name),
#define SCHEMAS(source) source##_ROW_KINDS(SCHEMA)
#define ROWS(source) &source##_rows,

DECLARE(job)
SOURCES(DECLARE)

static const struct schema *const schemas[ROW_KIND_COUNT] = {SCHEMAS(job) SOURCES(SCHEMAS)};

const struct source_rows *const all_source_rows[] = {ROWS(job) SOURCES(ROWS) NULL};

const struct schema *schema_of(enum row_kind kind)
{
    return schemas[kind];
}

void profile_init(struct profile *profile)
{
    *profile = (struct profile){.schemas = schemas};
    string_pool_init(&profile->strings);
}
