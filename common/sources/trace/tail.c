#include "common/sources/trace/tail.h"

#include "common/sources/io/rows.h"
#include "common/sources/timeline/axis.h"
#include "common/sources/trace/decode.h"

#include <string.h>

void trace_losses_add(struct trace_losses *losses, struct trace_losses more)
{
    if (!more.to_ticks)
        return;
    losses->events += more.events;
    losses->samples += more.samples;
    losses->from_ticks =
        losses->to_ticks ? min_u64(losses->from_ticks, more.from_ticks) : more.from_ticks;
    losses->to_ticks = max_u64(losses->to_ticks, more.to_ticks);
}

static uint64_t last_ticks_of(const struct trace_block *block)
{
    uint64_t ticks = block->full_ticks & TRACE_TICKS_MASK;
    struct trace_item item;
    for (size_t position = 0; !block->full_ticks && trace_decode(block, &position, &item);)
        ticks = item.type == TYPE_OPERATION ? ticks : max_u64(ticks, item.ticks);
    return ticks;
}

struct trace_losses trace_losses_of(const struct trace_block *block)
{
    bool has_samples = block->content == CONTENT_SAMPLES;
    return (struct trace_losses){has_samples ? 0 : block->events, has_samples ? block->events : 0,
                                 trace_block_first_ticks(block), last_ticks_of(block)};
}

static bool offer(struct trace_tail *tail, struct trace_block *block, uint64_t most_file_bytes)
{
    if (tail->file_bytes + trace_block_bytes(block) > most_file_bytes)
        return false;
    if (tail->take)
        tail->take(tail, block);
    tail->file_bytes += trace_block_bytes(block);
    return true;
}

static void offer_bytes(struct trace_tail *tail, enum trace_content content, uint64_t number,
                        const void *bytes, size_t count, uint64_t most_file_bytes)
{
    struct trace_block block;
    count = min_u64(count, sizeof block.words);
    size_t word_count = (count + sizeof *block.words - 1) / sizeof *block.words;
    memset(&block, 0, TRACE_BLOCK_HEAD_BYTES + word_count * sizeof *block.words);
    block.content = (uint16_t)content;
    block.sequence = number;
    block.word_count = (uint16_t)word_count;
    memcpy(block.words, bytes, count);
    offer(tail, &block, most_file_bytes);
}

static void offer_paths(struct trace_tail *tail, uint64_t most_file_bytes)
{
    FOR_EACH_RECORD (io_names_record, names, tail, RECORD_IO_NAMES)
        for (size_t start = 0, length; start < sizeof names->text; start += length + 1) {
            length = strnlen(names->text + start, sizeof names->text - start);
            if (length)
                offer_bytes(tail, CONTENT_PATH, (uint64_t)names->number * IO_NAMES_STRIDE + start,
                            names->text + start, length, most_file_bytes);
        }
}

static void offer_buffers(struct trace_tail *tail, const struct trace_record *trace,
                          enum trace_content content, bool full_ones)
{
    FOR_EACH_RECORD (trace_buffer_record, buffer, tail, RECORD_TRACE_BUFFER) {
        if (buffer->block.content != content || (buffer->block.full_ticks != 0) != full_ones)
            continue;
        struct trace_block block = buffer->block;
        if (!block.word_count || block.word_count > TRACE_BLOCK_WORDS ||
            block.epoch != trace->epoch)
            continue;
        if (!offer(tail, &block, trace->share_bytes))
            trace_losses_add(&tail->lost, trace_losses_of(&block));
        else if (content == CONTENT_EVENTS)
            tail->events += block.events;
    }
}

/* The most needed come first, as there may be no room for all. */
void trace_tail_choose(struct trace_tail *tail, const struct trace_record *trace)
{
    tail->file_bytes = trace_slot_offset(trace->slot_count);
    tail->events = trace->slot_events;
    tail->lost = trace->lost;
    uint64_t quarter_bytes = excess_u64(trace->share_bytes, tail->file_bytes) / 4;
    uint64_t most_file_bytes = tail->file_bytes + quarter_bytes;
    FOR_EACH_RECORD (trace_group, group, tail, RECORD_TRACE_GROUP)
        offer_bytes(tail, CONTENT_GROUP, 0, group, sizeof *group, most_file_bytes);
    offer_buffers(tail, trace, CONTENT_EVENTS, false);
    offer_buffers(tail, trace, CONTENT_EVENTS, true);
    offer_buffers(tail, trace, CONTENT_SAMPLES, false);
    offer_buffers(tail, trace, CONTENT_SAMPLES, true);
    offer_paths(tail, trace->share_bytes);
}

struct trace_clock trace_clock_of(const struct block *const *blocks, size_t block_count)
{
    const struct process_record *process = (const void *)blocks[0]->records;
    struct trace_tail state = {blocks, block_count, .take = NULL};
    struct timeline_record timeline = {0};
    FOR_EACH_RECORD (timeline_record, record, &state, RECORD_TIMELINE)
        timeline = *record;
    struct timeline_clock_row axis = axis_of(process, &timeline, process->last_mark);
    return (struct trace_clock){(uint64_t)axis.zero_ticks, (uint64_t)axis.span_ticks,
                                (uint64_t)axis.span_ns};
}
