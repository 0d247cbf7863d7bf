/* Reads the trace that lies beside a profile: each rank's events in order of time, as a stream.
 *
 * A thread's ENTERs and LEAVEs nest and always pair up, and its times never go back. What a call
 * did comes between its two, after any events within it. Times are nanoseconds on the job's axis,
 * as in the timeline, so they are negative before MPI's init has ended. They are not corrected by
 * messages. Memory is about 1% of the files' size, and 8 KiB for each thread of an open cursor. */
#ifndef MPIPROF_REPORT_TRACE_READER_H
#define MPIPROF_REPORT_TRACE_READER_H

#include "report/trace/reader_types.h"

static inline bool profile_has_trace(const struct profile *profile)
{
    return profile->sets[ROWS_TRACES].count > 0;
}

/* Finds the trace of the profile that was read from `profile_path`, and checks all of it. The
 * profile must be normalized and whole, and outlive the trace. On failure, trace->problem says
 * why, for a user. Call trace_close() either way. */
bool trace_open(struct trace *trace, const struct profile *profile, const char *profile_path);
void trace_close(struct trace *trace);

/* NULL if there is none. A rank keeps the members of only so many communicators. */
const struct trace_communicator *trace_find_communicator(const struct trace *trace,
                                                         uint64_t number);

struct trace_cursor;

/* For one thread of trace->ranks[rank_index], or all, merged by time. Any number may be open, and
 * they hold no descriptors. NULL when out of memory, which trace->problem then says. */
struct trace_cursor *trace_cursor_open(struct trace *trace, size_t rank_index, int64_t thread);

/* False at the end, and on a failure, which trace->problem then says. */
bool trace_cursor_next(struct trace_cursor *cursor, struct trace_event *event);

/* Takes NULL too. */
void trace_cursor_close(struct trace_cursor *cursor);

#endif
