/* Chooses the blocks of a state that make the tail of its trace. The rows and the file both come
 * from this, so that they agree. */
#ifndef MPIPROF_SOURCES_TRACE_TAIL_H
#define MPIPROF_SOURCES_TRACE_TAIL_H

#include "common/sources/trace/rows.h"

struct trace_tail {
    /* The caller sets these. */
    const struct block *const *blocks;
    size_t block_count;
    void (*take)(struct trace_tail *tail, struct trace_block *block); /* may be NULL */

    uint64_t file_bytes; /* up to the block that is being taken, and in the end with all */
    uint64_t events;     /* in the file */
    struct trace_losses lost;
};

void trace_tail_choose(struct trace_tail *tail, const struct trace_record *trace);

/* Of the events or samples in the blocks, to be added to. */
void trace_losses_add(struct trace_losses *losses, struct trace_losses more);
struct trace_losses trace_losses_of(const struct trace_block *block);

struct trace_clock trace_clock_of(const struct block *const *blocks, size_t block_count);

#endif
