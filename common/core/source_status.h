/* Says how complete each source of data is, so that the report never shows missing data as zero. */
#ifndef MPIPROF_CORE_SOURCE_STATUS_H
#define MPIPROF_CORE_SOURCE_STATUS_H

#include "common/base/compiler.h"

enum source_status { SOURCE_MEASURED, SOURCE_OFF, SOURCE_TRUNCATED, SOURCE_UNAVAILABLE };

/* Replaces what was said of the source before. `reason` is a phrase with no full stop, or NULL.
 * The process must have started. Keeps errno. */
void source_note(const char *name, enum source_status status, const char *reason)
    CORE_SYMBOL(source_note);

/* Says that a source which is measured is not whole. Any other status stays. */
void source_truncate(const char *name, const char *reason);

/* Says that events were lost because an allocation failed. */
void source_note_lack_of_memory(void) CORE_SYMBOL(source_note_lack_of_memory);

/* In the child of a fork that starts afresh. */
void source_statuses_forget(void);

#endif
