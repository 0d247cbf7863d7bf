/* Reads the records of a block, whose words may be anything. */
#ifndef MPIPROF_SOURCES_TRACE_DECODE_H
#define MPIPROF_SOURCES_TRACE_DECODE_H

#include "common/profile/thread_states.h"
#include "common/sources/trace/format.h"

struct trace_item {
    enum trace_record_type type;
    uint64_t ticks;
    uint64_t number; /* of a site, a communicator, a file or a stack */
    uint64_t count;  /* of calls; of a sample, its nanoseconds */
    enum thread_state state;

    enum trace_operation operation;
    int32_t peer, tag;
    uint64_t fields[FIELD_COUNT];
};

/* Reads the record at a position, and moves past it. False at the end, and if it is no record. */
bool trace_decode(const struct trace_block *block, size_t *position, struct trace_item *item)
    CORE_SYMBOL(trace_decode);

/* When the block's own records begin, in ticks. */
uint64_t trace_block_first_ticks(const struct trace_block *block)
    CORE_SYMBOL(trace_block_first_ticks);

#endif
