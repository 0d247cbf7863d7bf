#include "report/trace/reader_stream.h"

#include <stdlib.h>

static const struct trace_rank *rank_of(const struct event_stream *stream)
{
    return &stream->trace->ranks[stream->rank_index];
}

static const struct rank_file *file_of(const struct event_stream *stream)
{
    return &stream->trace->files->ranks[stream->rank_index];
}

/* OpenMP's events may have a time that another thread read. */
static int64_t time_of(const struct event_stream *stream, uint64_t ticks)
{
    int64_t ns = trace_clock_ns(&file_of(stream)->clock, ticks);
    ns = ns < rank_of(stream)->end_ns ? ns : rank_of(stream)->end_ns;
    return ns > stream->now_ns ? ns : stream->now_ns;
}

static struct trace_event plain_event(const struct event_stream *stream, enum trace_event_kind kind)
{
    return (struct trace_event){kind,
                                stream->thread,
                                stream->now_ns,
                                .start_ns = stream->now_ns,
                                .end_ns = UNKNOWN,
                                .peer = TRACE_NO_PEER,
                                .tag = TRACE_ANY_TAG,
                                .stack = UNKNOWN};
}

static struct trace_event event_of(const struct event_stream *stream, enum trace_event_kind kind,
                                   const struct open_event *open)
{
    struct trace_event event = plain_event(stream, kind);
    event.site = open->site;
    event.start_ns = open->start_ns;
    event.state = open->state;
    event.calls = open->calls;
    return event;
}

static bool peek(const struct event_stream *stream, struct trace_item *item)
{
    size_t position = stream->position;
    return trace_decode(stream->block, &position, item);
}

static bool push(struct event_stream *stream, struct open_event open)
{
    if (stream->open_count == stream->open_capacity) {
        size_t capacity = 2 * stream->open_capacity + 4;
        void *events = reallocarray(stream->open, capacity, sizeof *stream->open);
        if (!events)
            return trace_fail_for_memory(stream->trace);
        stream->open = events;
        stream->open_capacity = capacity;
    }
    stream->open[stream->open_count++] = open;
    stream->depth += open.site ? 1 : open.hidden;
    return true;
}

/* Returns whether there is an event to give. */
static bool enter(struct event_stream *stream, const struct trace_item *item,
                  struct trace_event *event)
{
    struct trace_item next;
    bool is_poll = item->type == TYPE_ENTER && peek(stream, &next) && next.type == TYPE_POLLS;
    stream->now_ns = time_of(stream, item->ticks);
    struct open_event open = {table_find(&stream->trace->files->sites, item->number),
                              .hidden = 1,
                              item->number,
                              item->ticks,
                              stream->now_ns,
                              is_poll                    ? next.count
                              : item->type == TYPE_ENTER ? item->count
                                                         : 0,
                              item->state};
    *event = event_of(stream, TRACE_ENTER, &open);
    event->found_nothing = is_poll;
    event->is_cut = item->type == TYPE_CONTEXT;
    return push(stream, open) && open.site;
}

static bool pop(struct event_stream *stream, int64_t end_ns, struct trace_event *event)
{
    if (!stream->open_count)
        return false;
    struct open_event *open = &stream->open[stream->open_count - 1];
    stream->depth--;
    stream->open_count -= open->site || --open->hidden == 0;
    *event = event_of(stream, TRACE_LEAVE, open);
    event->time_ns = event->end_ns = end_ns;
    return open->site != NULL;
}

static int32_t world_rank_of(const struct event_stream *stream, const struct trace_item *item)
{
    if (item->peer > PEER_FIRST_MEMBER)
        return item->peer;
    const struct trace_communicator *group = trace_find_communicator(stream->trace, item->number);
    int64_t member = (int64_t)PEER_FIRST_MEMBER - item->peer;
    for (int side = 0; group && side < 2; member -= group->sizes[side++])
        if (member < group->sizes[side])
            return group->members[side][member];
    return TRACE_UNKNOWN_PEER;
}

/* `event` is that of the call. */
static void describe_operation(struct event_stream *stream, const struct trace_item *item,
                               struct trace_event *event)
{
    static const enum trace_event_kind kinds[OPERATION_COUNT] = {
        [OPERATION_SEND] = TRACE_SEND,
        [OPERATION_POST] = TRACE_POST_RECEIVE,
        [OPERATION_COLLECTIVE] = TRACE_COLLECTIVE,
        [OPERATION_TRANSFER] = TRACE_TRANSFER,
        [OPERATION_FILE] = TRACE_TRANSFER,
        [OPERATION_PROBE] = TRACE_PROBE,
        [OPERATION_RECEIVE] = TRACE_RECEIVE,
        [OPERATION_COMPLETE] = TRACE_COMPLETE,
        [OPERATION_CANCELLED] = TRACE_CANCELLED,
        [OPERATION_FREED] = TRACE_FREED,
        [OPERATION_SENDING] = TRACE_SENDING,
        [OPERATION_RECEIVING] = TRACE_RECEIVING,
    };
    enum trace_event_kind kind = event->kind = kinds[item->operation];
    if (kind >= TRACE_PROBE && kind <= TRACE_FREED)
        stream->now_ns = event->end_ns;
    event->time_ns = stream->now_ns;
    event->communicator = item->number;
    event->peer = world_rank_of(stream, item);
    event->request = item->fields[FIELD_REQUEST];
    event->instance = item->fields[FIELD_INSTANCE];
    event->bytes_received = item->fields[FIELD_BYTES_RECEIVED];
    bool receives = kind == TRACE_PROBE || kind == TRACE_RECEIVE;
    *(receives ? &event->bytes_received : &event->bytes_sent) = item->fields[FIELD_BYTES];
    *(kind == TRACE_COLLECTIVE ? &event->size : &event->tag) = item->tag;
    if (item->operation == OPERATION_FILE) {
        event->path = table_find(&file_of(stream)->paths, item->number);
        event->communicator = 0;
    }
}

static bool is_awaiting(const struct trace_item *item)
{
    return item->operation == OPERATION_SENDING || item->operation == OPERATION_RECEIVING;
}

static bool take_item(struct event_stream *stream, const struct trace_item *item,
                      struct trace_event *event)
{
    const struct open_event *top =
        stream->open_count ? &stream->open[stream->open_count - 1] : NULL;
    switch (item->type) {
    case TYPE_ENTER:
        return enter(stream, item, event);
    case TYPE_LEAVE:
    case TYPE_POLLS:
        stream->is_leaving = pop(stream, time_of(stream, item->ticks), &stream->leave);
        stream->leave.found_nothing = item->type == TYPE_POLLS;
        return false;
    case TYPE_SAMPLE:
        stream->now_ns = time_of(stream, item->ticks);
        *event = plain_event(stream, TRACE_SAMPLE);
        event->stack = item->number && item->number <= INT64_MAX ? (int64_t)item->number : UNKNOWN;
        event->weight_ns = (int64_t)min_u64(item->count, INT64_MAX);
        return stream->block->content == CONTENT_SAMPLES;
    case TYPE_OPERATION:
        if (is_awaiting(item) ? !top || !top->site : !stream->is_leaving)
            return false;
        *event = is_awaiting(item) ? event_of(stream, TRACE_ENTER, top) : stream->leave;
        describe_operation(stream, item, event);
        return true;
    default:
        return false;
    }
}

/* Moves past the context's events that are open already. */
static void find_kept(struct event_stream *stream)
{
    struct trace_item item;
    for (stream->kept_count = 0; stream->kept_count < stream->open_count; stream->kept_count++) {
        const struct open_event *open = &stream->open[stream->kept_count];
        if (!peek(stream, &item) || item.type != TYPE_CONTEXT || item.number != open->number ||
            item.ticks != open->ticks)
            return;
        trace_decode(stream->block, &stream->position, &item);
    }
}

static bool load_block(struct event_stream *stream)
{
    const struct block_place *place = stream->next_place++;
    size_t bytes = TRACE_BLOCK_HEAD_BYTES + place->word_count * sizeof *stream->block->words;
    if (!stream->block) {
        stream->now_ns = rank_of(stream)->start_ns;
        stream->block = malloc(sizeof *stream->block);
    }
    struct trace_block *block = stream->block;
    if (!block)
        return trace_fail_for_memory(stream->trace);
    if (!trace_read_bytes(stream->trace, rank_of(stream)->rank, place->offset, block, bytes))
        return false;
    if (block->word_count != place->word_count || block->content != place->content ||
        block->checksum != trace_block_checksum(block))
        return trace_fail_for_damage(stream->trace, rank_of(stream)->rank);
    stream->position = 0;
    stream->thread = place->thread;
    if (block->content == CONTENT_SAMPLES)
        return true;
    if (block->sequence == stream->next_sequence && block->depth == stream->depth) {
        stream->next_sequence++;
        stream->events_so_far = block->events_before + block->events;
    } else {
        find_kept(stream);
        stream->joining = CLOSING;
    }
    return true;
}

static bool close_one(struct event_stream *stream, struct trace_event *event)
{
    struct open_event *top = &stream->open[stream->open_count - 1];
    if (!top->site) {
        stream->depth -= top->hidden;
        stream->open_count--;
        return false;
    }
    if (stream->is_at_end)
        stream->now_ns = rank_of(stream)->end_ns;
    pop(stream, stream->now_ns, event);
    return event->is_cut = true;
}

static bool pass_gap(struct event_stream *stream, struct trace_event *event)
{
    const struct trace_block *block = stream->block;
    bool is_gap = block->sequence != stream->next_sequence;
    *event = plain_event(stream, TRACE_GAP);
    event->end_ns = stream->now_ns = time_of(stream, trace_block_first_ticks(block));
    event->calls = excess_u64(block->events_before, stream->events_so_far);
    stream->next_sequence = block->sequence + 1;
    stream->events_so_far = block->events_before + block->events;
    stream->joining = OPENING;
    return is_gap;
}

/* One step. Returns whether there is an event to give. */
static bool join(struct event_stream *stream, struct trace_event *event)
{
    struct trace_item item;
    if (stream->joining == CLOSING && stream->open_count > stream->kept_count)
        return close_one(stream, event);
    if (stream->joining == CLOSING)
        return pass_gap(stream, event);
    if (peek(stream, &item) && item.type == TYPE_CONTEXT)
        return trace_decode(stream->block, &stream->position, &item) && enter(stream, &item, event);
    if (stream->block->depth > stream->depth)
        push(stream, (struct open_event){.hidden = stream->block->depth - stream->depth});
    stream->joining = JOINED;
    return false;
}

static bool give_leave(struct event_stream *stream, struct trace_event *event)
{
    *event = stream->leave;
    stream->now_ns = event->time_ns;
    stream->is_leaving = false;
    return true;
}

bool event_stream_next(struct event_stream *stream, struct trace_event *event)
{
    while (!stream->trace->problem[0]) {
        struct trace_item item;
        size_t after = stream->position;
        bool has_item = stream->block && trace_decode(stream->block, &after, &item);
        bool may_be_operation = !stream->joining && !stream->is_at_end &&
                                (!has_item || item.type == TYPE_CONTEXT ||
                                 (item.type == TYPE_OPERATION && !is_awaiting(&item)));
        if (stream->is_leaving && !may_be_operation)
            return give_leave(stream, event);
        if (stream->is_at_end && !stream->open_count)
            return false;
        if (stream->is_at_end) {
            if (close_one(stream, event))
                return true;
        } else if (stream->block && stream->joining) {
            if (join(stream, event))
                return true;
        } else if (has_item) {
            stream->position = after;
            bool is_foreign = stream->block->content == CONTENT_SAMPLES && item.type != TYPE_SAMPLE;
            if (!is_foreign && take_item(stream, &item, event))
                return true;
        } else if (stream->next_place < stream->end_place) {
            load_block(stream);
        } else {
            stream->is_at_end = true;
        }
    }
    return false;
}

void event_stream_release(struct event_stream *stream)
{
    free(stream->block);
    free(stream->open);
    stream->block = NULL;
    stream->open = NULL;
}
