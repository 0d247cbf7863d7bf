/* The buffers of a process's threads, and how full ones get to the slots of its file. A thread's
 * last full block stays in the state, so that there always are last events to show. */
#ifndef MPIPROF_SOURCES_TRACE_BUFFERS_H
#define MPIPROF_SOURCES_TRACE_BUFFERS_H

#include "common/sources/trace/tracer.h"

/* These are for the hooks, inside surroundings_hold(). */
void trace_buffers_open(struct trace_record *record);
void trace_buffers_share_limit(int ranks);
void trace_buffers_note_start(void);
void trace_buffers_reset(void);
void trace_buffers_close(void);
void trace_buffers_detach_child(void);

/* The rest is async-signal-safe, and keeps errno. */

/* Not after the end, nor for a parent's tracer in the child of a fork. */
bool trace_is_open(const struct tracer *tracer);

uint32_t trace_epoch(void);

/* The real time of the latest start. */
uint64_t trace_resumed_ticks(void);

/* Gives one of the tracer's streams an empty block. False if there is none to be had. */
bool trace_stream_advance(struct tracer *tracer, enum trace_content content);

#endif
