/* Pairs a trace's sends with their receives, finds the instances of its collectives, and corrects
 * its clocks so that no message arrives before it is sent.
 *
 * What cannot be paired for certain is left alone: where one end was dropped, and after a gap in
 * the trace of a rank that never reached MPI_Finalize. Correction only moves a rank's times later,
 * and keeps their order. */
#ifndef MPIPROF_REPORT_TRACE_MATCHING_H
#define MPIPROF_REPORT_TRACE_MATCHING_H

#include "report/trace/operations.h"

/* Half of this machine's memory. */
size_t matching_default_limit_bytes(void);

/* Reads the whole trace, and takes up to 128 bytes for each operation. It fails if that would pass
 * the limit, and trace->problem then says why. Call matching_close() either way. */
bool matching_open(struct matching *matching, struct trace *trace, const struct profile *profile,
                   size_t limit_bytes);
void matching_close(struct matching *matching);

struct matched_cursor;

/* As trace_cursor_open(). */
struct matched_cursor *matched_cursor_open(const struct matching *matching, size_t rank_index,
                                           int64_t thread);

/* As trace_cursor_next(), with corrected times. `*operation` is the one that the event begins or
 * ends, or NULL. An arrow goes from a TRACE_SEND to the TRACE_RECEIVE of its partner, which exists
 * if the partner has an end_ns. */
bool matched_cursor_next(struct matched_cursor *cursor, struct trace_event *event,
                         const struct operation **operation);

/* Takes NULL too. */
void matched_cursor_close(struct matched_cursor *cursor);

#endif
