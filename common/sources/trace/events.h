/* Records one thread's events, in blocks of its state. All is for the owner, and keeps errno. Times
 * are those of clock_ticks(). */
#ifndef MPIPROF_SOURCES_TRACE_EVENTS_H
#define MPIPROF_SOURCES_TRACE_EVENTS_H

#include "common/sources/trace/tracer.h"

/* The number of the site that a record's label describes, shifted as in a site word. */
uint64_t trace_site_of(struct tracer *tracer, enum trace_site_kind kind,
                       const struct site_label *label) CORE_SYMBOL(trace_site_of);

uint64_t trace_site_of_region(struct tracer *tracer, uint64_t region);

/* From a sample's handler. */
void trace_sample(struct tracer *tracer, uint64_t stack, uint64_t time_ns);

/* Takes back the innermost event, if nothing has happened in it. Otherwise leaves it. */
void trace_retract(struct tracer *tracer, const void *key, uint64_t ticks);

/* For the inline functions below. */
COLD uint64_t *trace_make_room(struct tracer *tracer, size_t words) CORE_SYMBOL(trace_make_room);
COLD void trace_enter_slowly(struct tracer *tracer, struct trace_frame frame)
    CORE_SYMBOL(trace_enter_slowly);
COLD void trace_leave_slowly(struct tracer *tracer, const void *key, uint64_t ticks)
    CORE_SYMBOL(trace_leave_slowly);

ALWAYS_INLINE uint64_t trace_timed_word(enum trace_record_type type, uint64_t ticks)
{
    uint64_t lost_ticks = __atomic_load_n(&clock_traits.halts.lost_ticks, __ATOMIC_RELAXED);
    return (ticks + lost_ticks) << TYPE_BITS | type;
}

ALWAYS_INLINE bool trace_has_room(const struct trace_stream *stream, size_t words)
{
    return LIKELY(stream->generation ==
                      atomic_load_explicit(&trace_generation, memory_order_relaxed) &&
                  stream->block->word_count <= TRACE_BLOCK_WORDS - words);
}

ALWAYS_INLINE uint64_t *trace_block_end(struct trace_block *block)
{
    return block->words + block->word_count;
}

/* Last, so that a process that is killed leaves whole records. */
ALWAYS_INLINE void trace_commit(struct trace_block *block, size_t words)
{
    __atomic_store_n(&block->word_count, (uint16_t)(block->word_count + words), __ATOMIC_RELEASE);
}

ALWAYS_INLINE void trace_set_busy(struct tracer *tracer, bool is_busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    tracer->is_busy = is_busy;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Call before a longjmp, which may be a signal handler's, out of an event that was being written.
 */
ALWAYS_INLINE void trace_before_jump(void)
{
    if (this_tracer())
        trace_set_busy(this_tracer(), false);
}

/* There must be room. */
ALWAYS_INLINE void trace_write_enter(struct tracer *tracer, uint64_t first, uint64_t site_word)
{
    struct trace_block *block = tracer->events.block;
    uint64_t *words = trace_block_end(block);
    words[0] = first;
    words[1] = site_word;
    tracer->latest_enter = words;
    block->events += (site_word & SITE_COUNTS) != 0;
    trace_commit(block, 2);
}

/* `key` is what trace_leave() will be given. */
ALWAYS_INLINE void trace_enter(struct tracer *tracer, const void *key, uint64_t site_word,
                               uint64_t ticks)
{
    uint64_t first = trace_timed_word(TYPE_ENTER, ticks);
    trace_set_busy(tracer, true);
    if (trace_has_room(&tracer->events, TRACE_ENTER_ROOM) &&
        LIKELY(tracer->depth < TRACE_KEPT_FRAMES)) {
        tracer->frames[tracer->depth++] = (struct trace_frame){key, {first, site_word}};
        trace_write_enter(tracer, first, site_word);
    } else {
        trace_enter_slowly(tracer, (struct trace_frame){key, {first, site_word}});
    }
    trace_set_busy(tracer, false);
}

/* Leaves the innermost event with that key, if there is one. Any within it go on after it. */
ALWAYS_INLINE void trace_leave(struct tracer *tracer, const void *key, uint64_t ticks)
{
    uint32_t top = tracer->depth - 1;
    trace_set_busy(tracer, true);
    /* The second word is for trace_note_failed_poll(). */
    if (trace_has_room(&tracer->events, 2) &&
        LIKELY(top < TRACE_KEPT_FRAMES && tracer->frames[top].key == key)) {
        struct trace_block *block = tracer->events.block;
        *trace_block_end(block) = trace_timed_word(TYPE_LEAVE, ticks);
        tracer->depth = top;
        trace_commit(block, 1);
    } else {
        trace_leave_slowly(tracer, key, ticks);
    }
    trace_set_busy(tracer, false);
}

/* Returns the number of words. */
ALWAYS_INLINE size_t trace_write_operation(uint64_t *words, enum trace_operation operation,
                                           uint64_t communicator, const uint64_t *fields,
                                           size_t count)
{
    uint64_t first = communicator << NUMBER_SHIFT | count << OPERATION_LENGTH_SHIFT |
                     (uint64_t)operation << TYPE_BITS;
    uint64_t all_bits = 0;
#pragma GCC unroll 4
    for (size_t index = 1; index < count; index++)
        all_bits |= fields[index];
    if (count > 2 && LIKELY(all_bits <= UINT32_MAX)) {
        words[0] = first | TYPE_SHORT_OPERATION;
        words[1] = fields[0];
#pragma GCC unroll 2
        for (size_t index = 1; index < count; index += 2)
            words[2 + index / 2] =
                fields[index] | (index + 1 < count ? fields[index + 1] << 32 : 0);
        return 2 + count / 2;
    }
    words[0] = first | TYPE_OPERATION;
#pragma GCC unroll 5
    for (size_t index = 0; index < count; index++)
        words[1 + index] = fields[index];
    return 1 + count;
}

/* Of the call that has just been left. */
ALWAYS_INLINE void trace_operation(struct tracer *tracer, enum trace_operation operation,
                                   uint64_t communicator, const uint64_t *fields, size_t count)
{
    trace_set_busy(tracer, true);
    uint64_t *words = trace_has_room(&tracer->events, 1 + count)
                          ? trace_block_end(tracer->events.block)
                          : trace_make_room(tracer, 1 + count);
    if (LIKELY(words))
        trace_commit(tracer->events.block,
                     trace_write_operation(words, operation, communicator, fields, count));
    trace_set_busy(tracer, false);
}

#define TRACE_OPERATION(tracer, operation, communicator, ...)                                      \
    trace_operation(tracer, operation, communicator, (const uint64_t[]){__VA_ARGS__},              \
                    COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/* Takes back the last `words` words, if they are all that follows the latest ENTER. */
ALWAYS_INLINE void trace_take_back_operations(struct tracer *tracer, size_t words)
{
    trace_set_busy(tracer, true);
    struct trace_block *block = tracer->events.block;
    if (LIKELY(tracer->latest_enter && tracer->latest_enter + 2 + words == trace_block_end(block) &&
               (tracer->latest_enter[2] & TYPE_MASK) == TYPE_OPERATION))
        trace_commit(block, -words);
    trace_set_busy(tracer, false);
}

/* How soon a poll must follow another for the two to be one event. */
extern uint64_t trace_poll_gap_ticks CORE_SYMBOL(trace_poll_gap_ticks);

/* For a poll that has just been left, and found nothing. It joins any run of such polls. */
ALWAYS_INLINE void trace_note_failed_poll(struct tracer *tracer)
{
    trace_set_busy(tracer, true);
    struct trace_block *block = tracer->events.block;
    const uint64_t *enter = tracer->latest_enter;
    if (UNLIKELY(!enter || enter + 3 != trace_block_end(block) ||
                 (enter[2] & TYPE_MASK) != TYPE_LEAVE)) {
        trace_set_busy(tracer, false);
        return;
    }
    uint64_t *run = tracer->latest_polls, ending = enter[2] - TYPE_LEAVE + TYPE_POLLS;
    if (run && run + 2 == enter && run[-1] == enter[1] &&
        excess_u64(enter[0], run[0]) >> TYPE_BITS < trace_poll_gap_ticks) {
        trace_commit(block, -(size_t)3);
        run[0] = ending;
        run[1]++;
    } else {
        run = tracer->latest_polls = trace_block_end(block) - 1;
        trace_commit(block, -(size_t)1);
        run[0] = ending;
        run[1] = 1;
        trace_commit(block, 2);
    }
    tracer->latest_enter = NULL;
    trace_set_busy(tracer, false);
}

#endif
