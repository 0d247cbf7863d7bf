/* Turns the blocks of one thread and content into events. */
#ifndef MPIPROF_REPORT_TRACE_READER_STREAM_H
#define MPIPROF_REPORT_TRACE_READER_STREAM_H

#include "common/sources/trace/decode.h"
#include "report/trace/reader.h"
#include "report/trace/reader_files.h"

struct open_event {
    const struct trace_site *site; /* NULL for any number of them, of which nothing is known */
    uint64_t hidden;               /* that number */
    uint64_t number, ticks;        /* as recorded */
    int64_t start_ns;
    uint64_t calls;
    enum thread_state state;
};

struct event_stream {
    /* The caller sets these, and zeroes the rest. */
    struct trace *trace;
    size_t rank_index;
    const struct block_place *next_place, *end_place;

    struct trace_block *block; /* NULL before the first */
    size_t position;
    int64_t thread;
    int64_t now_ns;
    uint64_t next_sequence, events_so_far;

    struct open_event *open;
    size_t open_count, open_capacity;
    uint64_t depth; /* with the hidden ones */

    /* The steps of joining a block, in this order, when it does not simply go on from the last. */
    enum { JOINED, CLOSING, OPENING } joining;
    size_t kept_count; /* of the open events, that go on in it */
    bool is_at_end;

    /* The LEAVE that waits for its operations. */
    bool is_leaving;
    struct trace_event leave;
};

/* False at the end, and on a failure. */
bool event_stream_next(struct event_stream *stream, struct trace_event *event);

void event_stream_release(struct event_stream *stream);

#endif
