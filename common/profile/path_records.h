/* A path may be longer than a block. The record that it belongs to has its start, and one of these
 * has the rest. */
#ifndef MPIPROF_PROFILE_PATH_RECORDS_H
#define MPIPROF_PROFILE_PATH_RECORDS_H

#include "common/base/text.h"

#include <limits.h>

struct path_end_record {
    uint32_t owner; /* a module's number */
    char text[PATH_MAX - 512];
};

/* The record may be NULL. Async-signal-safe. */
static inline void path_end_fill(struct path_end_record *record, uint32_t owner, const char *text)
{
    if (!record)
        return;
    text_copy(record->text, sizeof record->text, text);
    record->owner = owner;
}

/* `end` is NULL for a path that has none. */
static inline void path_join(char path[PATH_MAX], const char *start,
                             const struct path_end_record *end)
{
    text_copy(path, PATH_MAX, start);
    if (end)
        text_append(path, PATH_MAX, "%.*s", (int)sizeof end->text, end->text);
}

#endif
