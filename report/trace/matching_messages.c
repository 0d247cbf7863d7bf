/* Messages of one communicator, sender, receiver and tag cannot overtake each other, so the nth
 * send belongs to the nth receive that was posted. Before a gap they are counted from the run's
 * start. After it they are counted from its end, where all that was sent has been received. */
#include "common/base/hash.h"
#include "report/trace/matching_parts.h"

#include <stdlib.h>

struct pairer {
    struct matching *matching;
    /* Receives whose sender or tag never became known, by what they asked for. Any of them may
     * have taken a message. */
    struct table unclear;
    struct arena arena;
};

/* Some of a channel's sends or receives, in order. */
struct side {
    const struct keyed_operation *items;
    size_t count;
};

/* The lowest bits order the sends, receives and probes of a channel. */
enum { KIND_MASK = 3 };

static uint64_t channel_key(uint64_t communicator, int64_t from, int64_t to, int32_t tag)
{
    uint64_t ends = trace_pair((int32_t)from, (int32_t)to);
    return (hash_add(hash_add(hash_add(0, communicator), ends), (uint32_t)tag) | 4) &
           ~(uint64_t)KIND_MASK;
}

static int64_t rank_of(const struct pairer *pairer, const struct operation *operation)
{
    return pairer->matching->trace->ranks[operation->rank_index].rank;
}

static struct operation *at(const struct pairer *pairer, struct side side, size_t index)
{
    return &pairer->matching->operations[side.items[index].operation];
}

static void note_unclear(struct pairer *pairer, const struct operation *receive)
{
    struct table_entry *entry = table_claim(
        &pairer->unclear,
        channel_key(receive->communicator, receive->peer < 0 ? TRACE_ANY_PEER : receive->peer,
                    rank_of(pairer, receive), receive->tag));
    struct time_span *span = entry ? entry->value : NULL;
    if (entry && !span && (span = entry->value = arena_array(&pairer->arena, 1, sizeof *span)))
        span->first_ns = receive->start_ns;
    if (span)
        span->last_ns = receive->start_ns;
    else
        trace_fail_for_memory(pairer->matching->trace);
}

/* When the receives were posted that may have taken a message of this one's channel. */
static struct time_span unclear_span(const struct pairer *pairer, const struct operation *receive)
{
    struct time_span all = {INT64_MAX, INT64_MIN};
    for (int any = 1; any <= 3; any++) {
        const struct time_span *span = table_find(
            &pairer->unclear,
            channel_key(receive->communicator, any & 1 ? TRACE_ANY_PEER : receive->peer,
                        rank_of(pairer, receive), any & 2 ? TRACE_ANY_TAG : receive->tag));
        if (span && span->first_ns < all.first_ns)
            all.first_ns = span->first_ns;
        if (span && span->last_ns > all.last_ns)
            all.last_ns = span->last_ns;
    }
    return all;
}

static struct side before(struct side side, int64_t time_ns)
{
    while (side.count && side.items[side.count - 1].time_ns >= time_ns)
        side.count--;
    return side;
}

static struct side last(struct side side, size_t count)
{
    return (struct side){side.items + side.count - count, count};
}

static struct side from(struct side side, int64_t time_ns)
{
    return last(side, side.count - before(side, time_ns).count);
}

/* A receive that was cut short, or never ended, shows no bytes. */
static bool sizes_agree(const struct operation *send, const struct operation *receive)
{
    return !receive->bytes || receive->bytes == send->bytes;
}

static bool could_pair(const struct pairer *pairer, struct side sends, struct side receives)
{
    for (size_t index = 0; index < min_u64(sends.count, receives.count); index++) {
        const struct operation *send = at(pairer, sends, index);
        const struct operation *receive = at(pairer, receives, index);
        if (!sizes_agree(send, receive) || matching_ends_before(pairer->matching, receive, send))
            return false;
    }
    return true;
}

static void pair(const struct pairer *pairer, struct side sends, struct side receives)
{
    for (size_t index = 0; index < min_u64(sends.count, receives.count); index++) {
        struct operation *send = at(pairer, sends, index), *receive = at(pairer, receives, index);
        /* Threads that use one channel at once have no order. */
        if (sizes_agree(send, receive) && send->partner == NO_OPERATION &&
            receive->partner == NO_OPERATION) {
            send->partner = receives.items[index].operation;
            receive->partner = sends.items[index].operation;
        }
    }
}

/* A message may have crossed a stop or a start, with only one of its ends in the trace. */
static void pair_around_stops(const struct pairer *pairer, struct side sends, struct side receives)
{
    if (sends.count == receives.count && could_pair(pairer, sends, receives) &&
        (sends.count == 1 || !could_pair(pairer, last(sends, sends.count - 1), receives)))
        pair(pairer, sends, receives);
}

static void pair_from_end(const struct pairer *pairer, struct side sends, struct side receives)
{
    size_t count = min_u64(sends.count, receives.count);
    for (size_t index = 0; index < receives.count; index++)
        if (at(pairer, receives, index)->end_ns == NO_TIME)
            return;
    if (could_pair(pairer, last(sends, count), last(receives, count)))
        pair(pairer, last(sends, count), last(receives, count));
}

static void pair_channel(const struct pairer *pairer, struct side sends, struct side receives)
{
    const struct matching_parts *parts = pairer->matching->parts;
    const struct matched_rank *sender = &parts->ranks[at(pairer, sends, 0)->rank_index];
    const struct matched_rank *receiver = &parts->ranks[at(pairer, receives, 0)->rank_index];
    struct time_span unclear = unclear_span(pairer, at(pairer, receives, 0));
    struct side first_sends = before(sends, sender->gap_from_ns);
    struct side first_receives = before(before(receives, receiver->gap_from_ns), unclear.first_ns);
    bool has_gap = sender->gap_from_ns != INT64_MAX || receiver->gap_from_ns != INT64_MAX;
    bool has_ended = sender->has_finalized && receiver->has_finalized;
    if (parts->was_stopped) {
        if (!has_gap)
            pair_around_stops(pairer, first_sends, first_receives);
        return;
    }
    /* Then some call went round the profiler, or a message was never received. */
    bool lacks_ends = has_ended && !has_gap && sends.count != receives.count;
    if (!lacks_ends || could_pair(pairer, first_sends, first_receives))
        pair(pairer, first_sends, first_receives);
    if (has_gap && has_ended)
        pair_from_end(pairer, from(sends, sender->gap_to_ns),
                      from(from(receives, receiver->gap_to_ns), unclear.last_ns));
}

/* A probe finds the message that the next receive takes. */
static void pair_probes(const struct pairer *pairer, struct side probes, struct side receives)
{
    size_t next = 0;
    for (size_t index = 0; index < probes.count; index++) {
        struct operation *probe = at(pairer, probes, index);
        const struct matched_rank *rank = &pairer->matching->parts->ranks[probe->rank_index];
        while (next < receives.count && receives.items[next].time_ns < probe->start_ns)
            next++;
        if (next == receives.count)
            return;
        const struct operation *receive = at(pairer, receives, next);
        const struct operation *send = matching_partner(pairer->matching, receive);
        bool spans_gap =
            probe->start_ns < rank->gap_to_ns && receive->start_ns >= rank->gap_from_ns;
        if (send && !spans_gap && !matching_ends_before(pairer->matching, probe, send))
            probe->partner = receive->partner;
    }
}

static size_t list_ends(struct pairer *pairer, struct keyed_operation *ends)
{
    size_t count = 0;
    for (uint32_t index = 0; index < pairer->matching->operation_count; index++) {
        const struct operation *end = &pairer->matching->operations[index];
        if (end->kind == COLLECTIVE_OPERATION || end->is_cancelled || !end->communicator)
            continue;
        int64_t own = rank_of(pairer, end);
        uint64_t key = end->kind == SEND_OPERATION
                           ? channel_key(end->communicator, own, end->peer, end->tag)
                           : channel_key(end->communicator, end->peer, own, end->tag);
        if (end->peer >= 0 && end->tag >= 0)
            ends[count++] = (struct keyed_operation){key | end->kind, end->start_ns, index};
        else if (end->kind == RECEIVE_OPERATION)
            note_unclear(pairer, end);
    }
    return count;
}

bool matching_pair_messages(struct matching *matching)
{
    struct keyed_operation *ends = calloc(matching->operation_count + 1, sizeof *ends);
    if (!ends)
        return trace_fail_for_memory(matching->trace);
    struct pairer pairer = {.matching = matching};
    table_init(&pairer.unclear);
    size_t count = list_ends(&pairer, ends);
    matching_sort(ends, count);
    for (size_t next = 0; next < count;) {
        uint64_t channel = ends[next].key & ~(uint64_t)KIND_MASK;
        struct side sides[PROBE_OPERATION + 1];
        for (uint64_t kind = 0; kind < COUNT_OF(sides); kind++)
            for (sides[kind] = (struct side){ends + next, 0};
                 next < count && ends[next].key == (channel | kind); next++)
                sides[kind].count++;
        if (sides[SEND_OPERATION].count && sides[RECEIVE_OPERATION].count)
            pair_channel(&pairer, sides[SEND_OPERATION], sides[RECEIVE_OPERATION]);
        pair_probes(&pairer, sides[PROBE_OPERATION], sides[RECEIVE_OPERATION]);
    }
    table_release(&pairer.unclear);
    arena_release(&pairer.arena);
    free(ends);
    return !matching->trace->problem[0];
}
