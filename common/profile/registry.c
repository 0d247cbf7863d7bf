#include "common/profile/registry.h"

#define DECLARATION(source) extern const struct source_rows source##_rows;
#define ENTRY(source) &source##_rows,

DECLARATION(job)
SOURCES(DECLARATION)

const struct source_rows *const all_source_rows[] = {ENTRY(job) SOURCES(ENTRY) NULL};
