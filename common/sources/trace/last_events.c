#include "common/sources/trace/last_events.h"

#include "common/sources/trace/decode.h"
#include "common/sources/trace/tail.h"

enum { EVENTS_PER_THREAD = 8, THREADS_PER_RANK = 4, MOST_FOLLOWED = 64 };

struct replay {
    struct trace_clock clock;
    int64_t begun;
    struct last_event_row latest[EVENTS_PER_THREAD]; /* by position, round and round */
    int64_t open[MOST_FOLLOWED];                     /* positions */
    uint64_t depth;
    int64_t current; /* the position that operations belong to */
    int64_t last_mpi;
};

/* NULL if later ones have taken its place. */
static struct last_event_row *event_at(struct replay *replay, int64_t position)
{
    bool is_kept = position >= 0 && position + EVENTS_PER_THREAD >= replay->begun;
    return is_kept ? &replay->latest[position % EVENTS_PER_THREAD] : NULL;
}

static void begin(struct replay *replay, const struct trace_item *item)
{
    replay->current = replay->begun++;
    if (replay->depth < MOST_FOLLOWED)
        replay->open[replay->depth] = replay->current;
    replay->depth++;
    if (item->state == THREAD_MPI)
        replay->last_mpi = replay->current;
    *event_at(replay, replay->current) = (struct last_event_row){
        .position = replay->current,
        .site = (int64_t)item->number,
        .start_ns = trace_clock_ns(&replay->clock, item->ticks),
        .is_open = true,
        .calls = 1,
        .to = UNKNOWN,
        .from = UNKNOWN,
        .tag = UNKNOWN,
        .bytes = UNKNOWN,
    };
}

static void end_event(struct last_event_row *event, int64_t end_ns)
{
    event->time_ns = end_ns > event->start_ns ? end_ns - event->start_ns : 0;
}

static void end(struct replay *replay, const struct trace_item *item)
{
    replay->current =
        replay->depth && --replay->depth < MOST_FOLLOWED ? replay->open[replay->depth] : -1;
    struct last_event_row *event = event_at(replay, replay->current);
    if (!event)
        return;
    event->is_open = false;
    end_event(event, trace_clock_ns(&replay->clock, item->ticks));
    if (item->type == TYPE_POLLS)
        event->calls = (int64_t)min_u64(item->count, INT64_MAX);
}

static void add_operation(struct last_event_row *event, const struct trace_item *item)
{
    enum trace_operation kind = item->operation;
    bool sends = kind == OPERATION_SEND || kind == OPERATION_SENDING;
    bool receives = kind == OPERATION_POST || kind == OPERATION_PROBE ||
                    kind == OPERATION_RECEIVE || kind == OPERATION_RECEIVING;
    int64_t *peer = sends ? &event->to : &event->from;
    if ((sends || receives) && *peer == UNKNOWN && item->peer >= 0)
        *peer = item->peer;
    if ((sends || receives) && event->tag == UNKNOWN && item->tag >= 0)
        event->tag = item->tag;
    event->any_source |= receives && item->peer == TRACE_ANY_PEER;
    uint64_t bytes = max_u64(item->fields[FIELD_BYTES], item->fields[FIELD_BYTES_RECEIVED]);
    if (bytes || kind == OPERATION_SEND || kind == OPERATION_RECEIVE)
        event->bytes = (int64_t)min_u64(min_u64(bytes, INT64_MAX) +
                                            (event->bytes == UNKNOWN ? 0 : (uint64_t)event->bytes),
                                        INT64_MAX);
}

static void replay_block(struct replay *replay, const struct trace_block *block, bool is_first)
{
    struct trace_item item;
    for (size_t position = 0; trace_decode(block, &position, &item);) {
        /* Of the events around those of the context, nothing is known. */
        while (is_first && item.type != TYPE_CONTEXT &&
               replay->depth < min_u64(block->depth, MOST_FOLLOWED))
            replay->open[replay->depth++] = -1;
        is_first &= item.type == TYPE_CONTEXT;
        if (item.type == TYPE_ENTER || is_first)
            begin(replay, &item);
        else if (item.type == TYPE_LEAVE || item.type == TYPE_POLLS)
            end(replay, &item);
        else if (item.type == TYPE_OPERATION && event_at(replay, replay->current))
            add_operation(event_at(replay, replay->current), &item);
    }
}

static bool has_events(const struct trace_block *block, const struct trace_record *trace)
{
    return block->content == CONTENT_EVENTS && block->word_count && block->epoch == trace->epoch;
}

static bool may_follow_mpi(const struct trace_block *block)
{
    struct trace_item item;
    for (size_t position = 0; trace_decode(block, &position, &item);)
        if (item.state == THREAD_MPI)
            return true;
    return false;
}

/* A rank that waits in MPI_Finalize has outlived its run. */
static uint64_t last_seen_ticks(const struct process_record *process)
{
    return max_u64(process->real_end_ticks, process->seen_ticks);
}

/* Returns whether the thread is shown: the first always is, and another if it has just used MPI. */
static bool add_thread(struct state_reader *reader, const struct trace_record *trace,
                       const struct trace_block *newest)
{
    if (newest->thread != 0 && !may_follow_mpi(newest))
        return false;
    struct replay replay = {trace_clock_of(reader->blocks, reader->block_count), .current = -1,
                            .last_mpi = -1};
    const struct trace_block *before = NULL;
    FOR_EACH_RECORD (trace_buffer_record, buffer, reader, RECORD_TRACE_BUFFER)
        if (has_events(&buffer->block, trace) && buffer->block.thread == newest->thread &&
            buffer->block.sequence + 1 == newest->sequence)
            before = &buffer->block;
    if (before)
        replay_block(&replay, before, true);
    replay_block(&replay, newest, !before);
    if (newest->thread != 0 && !event_at(&replay, replay.last_mpi))
        return false;
    for (int64_t position = replay.begun - 1; event_at(&replay, position); position--) {
        struct last_event_row *event = event_at(&replay, position);
        event->rank = reader->process->rank;
        event->thread = reader_thread_number(reader, newest->thread);
        if (event->is_open)
            end_event(event, trace_clock_ns(&replay.clock, last_seen_ticks(reader->process)));
        /* It began before the axis did, and rows have no negative numbers. */
        if (event->start_ns < 0)
            event->start_ns = UNKNOWN;
        profile_add(reader->profile, ROWS_LAST_EVENTS, event);
    }
    return true;
}

void last_events_add(struct state_reader *reader, const struct trace_record *trace)
{
    int others = 0;
    FOR_EACH_RECORD (trace_buffer_record, buffer, reader, RECORD_TRACE_BUFFER) {
        const struct trace_block *block = &buffer->block;
        if (!has_events(block, trace) || block->full_ticks)
            continue;
        if (block->thread == 0)
            add_thread(reader, trace, block);
        else if (others < THREADS_PER_RANK - 1)
            others += add_thread(reader, trace, block);
    }
}
