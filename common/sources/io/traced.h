/* Adds calls of file I/O to the trace, if there is one. Each call must have its thread's accounts.
 */
#ifndef MPIPROF_SOURCES_IO_TRACED_H
#define MPIPROF_SOURCES_IO_TRACED_H

#include "common/sources/io/accounts.h"

/* After the clock has started, if it does. */
void io_trace_enter(const struct io_call *call);

/* After it has stopped, if accounts->is_in_traced_call. */
void io_trace_leave(const struct io_call *call, int64_t bytes);

/* For a call that turns out not to be on a file. */
void io_trace_retract(struct io_accounts *accounts);

void io_trace_abandon(struct io_accounts *accounts);

#endif
