#include "common/sources/trace/buffers.h"

#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/process/phase.h"
#include "common/core/state_file.h"
#include "common/sources/trace/slots.h"

#include <pthread.h>

/* Until it is known to have a report, a process makes no file, which an exec would leave behind. */
enum { LEAST_BUFFERS = 2, MOST_BUFFERS = TRACE_BATCH_BLOCKS + 1, MOST_UNCLAIMED_BUFFERS = 1024 };

_Atomic uint32_t trace_generation = 1;

static struct {
    pthread_mutex_t lock; /* fails in a signal handler that has interrupted a hook */
    struct trace_record *record;
    atomic_bool is_open;
    _Atomic uint32_t epoch;
    _Atomic uint64_t resumed_ticks;
    uint64_t count;
} buffers;

void trace_buffers_open(struct trace_record *record)
{
    buffers.lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    buffers.record = record;
    buffers.count = 0;
    buffers.epoch = 0;
    trace_slots_open(record);
    buffers.is_open = true;
}

void trace_buffers_share_limit(int ranks)
{
    pthread_mutex_lock(&buffers.lock);
    trace_slots_share_limit(ranks);
    pthread_mutex_unlock(&buffers.lock);
}

void trace_buffers_note_start(void)
{
    buffers.resumed_ticks = clock_real_ticks();
}

void trace_buffers_reset(void)
{
    pthread_mutex_lock(&buffers.lock);
    buffers.record->epoch = ++buffers.epoch;
    trace_slots_reset();
    pthread_mutex_unlock(&buffers.lock);
}

void trace_buffers_close(void)
{
    pthread_mutex_lock(&buffers.lock);
    buffers.is_open = false;
    trace_generation++;
    pthread_mutex_unlock(&buffers.lock);
}

void trace_buffers_detach_child(void)
{
    buffers.is_open = false;
    trace_generation++;
    trace_slots_close();
}

bool trace_is_open(const struct tracer *tracer)
{
    return buffers.is_open && tracer->fingerprint == buffers.record->fingerprint;
}

uint32_t trace_epoch(void)
{
    return buffers.epoch;
}

uint64_t trace_resumed_ticks(void)
{
    return buffers.resumed_ticks;
}

static struct trace_buffer_record *buffer_of(struct trace_block *block)
{
    return (void *)((char *)block - offsetof(struct trace_buffer_record, block));
}

static struct trace_block *block_after(struct trace_block *block)
{
    return &((struct trace_buffer_record *)buffer_of(block)->next)->block;
}

static bool is_free(const struct trace_block *block)
{
    return !block->word_count || block->epoch != buffers.epoch;
}

static bool may_grow(const struct trace_stream *stream)
{
    enum phase phase = phase_now();
    if (stream->buffer_count < LEAST_BUFFERS)
        return true;
    if ((phase == PHASE_UNCLAIMED || phase == PHASE_AWAITS_MPI) &&
        buffers.count < MOST_UNCLAIMED_BUFFERS)
        return true;
    /* The other half is for threads that have yet to fill a block. */
    return stream->buffer_count < MOST_BUFFERS && buffers.count < trace_slots_tail_blocks() / 2;
}

static bool grow(struct trace_stream *stream)
{
    struct trace_buffer_record *buffer = state_file_add_single(RECORD_TRACE_BUFFER, sizeof *buffer);
    if (!buffer)
        return false;
    if (stream->block) {
        buffer->next = buffer_of(stream->block)->next;
        buffer_of(stream->block)->next = (uintptr_t)buffer;
    } else {
        buffer->next = (uintptr_t)buffer;
        stream->block = &buffer->block;
    }
    stream->buffer_count++;
    buffers.count++;
    return true;
}

static void write_out(struct trace_stream *stream)
{
    struct trace_block *batch[TRACE_BATCH_BLOCKS];
    size_t count = 0;
    for (struct trace_block *block = block_after(stream->block); block != stream->block;
         block = block_after(block)) {
        if (!is_free(block))
            batch[count++] = block;
        if (count == TRACE_BATCH_BLOCKS) {
            trace_slots_write(batch, count);
            count = 0;
        }
    }
    if (count)
        trace_slots_write(batch, count);
}

static void free_next_block(void *argument)
{
    struct trace_stream *stream = argument;
    if (pthread_mutex_lock(&buffers.lock) != 0)
        return;
    if (buffers.is_open && !(may_grow(stream) && grow(stream)) && stream->block)
        write_out(stream);
    pthread_mutex_unlock(&buffers.lock);
}

static bool has_free_block(const struct trace_stream *stream)
{
    return stream->block && is_free(block_after(stream->block));
}

bool trace_stream_advance(struct tracer *tracer, enum trace_content content)
{
    struct trace_stream *stream = content == CONTENT_EVENTS ? &tracer->events : &tracer->samples;
    bool is_first = !stream->block;
    if (!has_free_block(stream)) {
        /* A hold lets SIGALRM and its like through, and a busy thread is here for much of its time.
         * A handler that jumped out would leave the lock taken. */
        uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
        alternate_stack_run(free_next_block, stream);
        signals_mask(SIG_SETMASK, blocked);
    }
    if (!has_free_block(stream))
        return false;
    struct trace_block *full = stream->block, *block = block_after(full);
    uint32_t epoch = buffers.epoch;
    bool follows = !is_first && full->epoch == epoch;
    __atomic_store_n(&block->word_count, 0, __ATOMIC_RELEASE);
    block->sequence = follows ? full->sequence + 1 : 0;
    block->events_before = follows ? full->events_before + full->events : 0;
    full->full_ticks = clock_real_ticks();
    block->thread = tracer->thread->record->number;
    block->content = (uint16_t)content;
    block->epoch = epoch;
    block->depth = 0;
    block->events = block->full_ticks = 0;
    stream->block = block;
    return true;
}
