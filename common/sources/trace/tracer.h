/* What a thread of a traced process keeps beside its blocks. */
#ifndef MPIPROF_SOURCES_TRACE_TRACER_H
#define MPIPROF_SOURCES_TRACE_TRACER_H

#include "common/core/thread.h"
#include "common/sources/trace/rows.h"

#include <stdatomic.h>

enum { TRACE_KEPT_FRAMES = 64 };

/* A poll must end in the block in which it began. */
enum { TRACE_ENTER_ROOM = 4 };

/* A circle of buffers, of which the one after `block` is the oldest. */
struct trace_stream {
    struct trace_block *block; /* NULL at first */
    uint32_t generation;       /* the process's, while records can simply be appended */
    uint32_t buffer_count;
};

struct trace_frame {
    const void *key;
    uint64_t words[2]; /* of its ENTER */
};

struct tracer {
    struct trace_stream events;
    uint32_t depth;
    uint32_t unwritten; /* of the open events, the innermost: begun before a start or a reset */
    bool is_busy;       /* a signal handler must leave its events alone */
    const uint64_t *latest_enter; /* these two are in the current block, or NULL */
    uint64_t *latest_polls;
    uint64_t requests;
    uint64_t refused_counter; /* as a quick wrapper read it, before it passed its call on */
    struct thread *thread;
    uint64_t fingerprint;
    struct trace_stream samples;
    struct trace_frame frames[TRACE_KEPT_FRAMES]; /* the outermost of the open events */
};

/* Changes at each stop, start and reset, and at the end. It is never 0. */
extern _Atomic uint32_t trace_generation CORE_SYMBOL(trace_generation);

/* NULL if the process is not traced. */
ALWAYS_INLINE struct tracer *tracer_of(const struct thread *thread)
{
    return SOURCE_DATA(thread, trace);
}

ALWAYS_INLINE struct tracer *this_tracer(void)
{
    return this_thread ? tracer_of(this_thread) : NULL;
}

#endif
