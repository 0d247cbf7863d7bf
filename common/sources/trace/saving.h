/* Puts a process's trace beside its report. All that this needs is in the state, so it is the same
 * for a process that ends and for one that has died. */
#ifndef MPIPROF_SOURCES_TRACE_SAVING_H
#define MPIPROF_SOURCES_TRACE_SAVING_H

#include "common/profile/state/state_image.h"

/* Formats of a user's id, and of a fingerprint. */
#define TRACE_WORK_FOLDER "mpiprof-trace-%u.part"
#define TRACE_WORK_FILE "%016llx"

/* Writes STEM.trace/RANK.events, if the process was traced. A failure gets a message. The work file
 * is copied unless it may be changed: it is this user's, and its process is done with it. */
void trace_save(const struct state_image *image, const char *stem, bool may_change)
    CORE_SYMBOL(trace_save);

/* For ranks that end apart. Each makes its own work file a whole trace, and the last puts them all
 * beside the report. A failure gets a message. */
void trace_complete_work_file(const struct state_image *image);
void trace_save_completed(const char *work_path, const char *stem)
    CORE_SYMBOL(trace_save_completed);
void trace_remove_completed(const char *work_path) CORE_SYMBOL(trace_remove_completed);

/* Call as the state is removed. */
void trace_remove_work_file(const struct state_image *image) CORE_SYMBOL(trace_remove_work_file);

struct trace_record;
void trace_remove_work_file_of(const struct trace_record *trace);

#endif
