/* Names for viewers: printable UTF-8, with any other byte spelled \xNN. When out of memory, which
 * the arena remembers, a name is "". */
#ifndef MPIPROF_REPORT_EXPORT_EVENTS_NAMES_H
#define MPIPROF_REPORT_EXPORT_EVENTS_NAMES_H

#include "common/profile/profile.h"
#include "report/base/arena.h"

#define DROPPED_EVENTS_NAME "[events dropped]"

/* NULL for NULL. */
const char *name_copy(struct arena *arena, const char *text);

const char *name_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* "thread 2 (openmp)" */
const char *name_thread(struct arena *arena, const struct profile *profile, int64_t rank,
                        int64_t thread);

#endif
