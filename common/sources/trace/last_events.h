/* The rows of a rank's last events, from the blocks that were still in its state. */
#ifndef MPIPROF_SOURCES_TRACE_LAST_EVENTS_H
#define MPIPROF_SOURCES_TRACE_LAST_EVENTS_H

#include "common/profile/state/state_reader.h"
#include "common/sources/trace/rows.h"

void last_events_add(struct state_reader *reader, const struct trace_record *trace);

#endif
