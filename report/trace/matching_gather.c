/* Lists each rank's operations, and joins the starts of requests to their ends. */
#include "common/sources/mpi/rows.h"
#include "report/base/phrases.h"
#include "report/trace/matching_parts.h"

#include <string.h>

/* With the room for sorting them, and for each one's events. */
enum { BYTES_PER_OPERATION = 128 };

struct gatherer {
    struct matching *matching;
    size_t rank_index, most_operations;
    struct table requests; /* the open ones' operations, plus one */
};

/* MPI_Isendrecv has two operations for one request. */
static uint64_t request_key(uint64_t request, bool receives)
{
    return request << 1 | receives;
}

static bool refuse(const struct gatherer *gatherer)
{
    return trace_fail(gatherer->matching->trace,
                      "pairing the trace's messages would take over %s of memory. Use a machine "
                      "with more, or trace again with a lower --trace-limit",
                      phrase_bytes((wide_int)gatherer->most_operations * BYTES_PER_OPERATION).text);
}

static uint32_t add(struct gatherer *gatherer, const struct trace_event *event,
                    enum operation_kind kind)
{
    struct matching *matching = gatherer->matching;
    if (matching->operation_count >= gatherer->most_operations) {
        refuse(gatherer);
        return NO_OPERATION;
    }
    if (!matching_make_room(matching->trace, (void *)&matching->operations,
                            &matching->parts->operation_capacity, matching->operation_count,
                            sizeof *matching->operations))
        return NO_OPERATION;
    bool is_collective = kind == COLLECTIVE_OPERATION;
    matching->operations[matching->operation_count] =
        (struct operation){.start_ns = event->start_ns,
                           .end_ns = event->end_ns,
                           .communicator = event->communicator,
                           .bytes = is_collective            ? event->instance
                                    : kind == SEND_OPERATION ? event->bytes_sent
                                                             : event->bytes_received,
                           .rank_index = (uint32_t)gatherer->rank_index,
                           .thread = (uint32_t)event->thread,
                           .site_index = (uint32_t)event->site->index,
                           .peer = event->peer,
                           .tag = is_collective ? event->size : event->tag,
                           .partner = NO_OPERATION,
                           .kind = (uint8_t)kind,
                           .has_data = is_collective && (event->bytes_received ||
                                                         strstr(event->site->name, "arrier"))};
    return (uint32_t)matching->operation_count++;
}

static uint32_t begin(struct gatherer *gatherer, const struct trace_event *event,
                      enum operation_kind kind)
{
    uint32_t index = add(gatherer, event, kind);
    if (index == NO_OPERATION || !event->request)
        return index;
    gatherer->matching->operations[index].end_ns = NO_TIME;
    struct table_entry *entry =
        table_claim(&gatherer->requests, request_key(event->request, kind == RECEIVE_OPERATION));
    if (entry)
        entry->value = (void *)((uintptr_t)index + 1);
    else
        trace_fail_for_memory(gatherer->matching->trace);
    return index;
}

static uint32_t end_part(struct gatherer *gatherer, const struct trace_event *event, bool receives)
{
    struct table_entry *entry =
        table_probe(&gatherer->requests, request_key(event->request, receives));
    if (!event->request || !entry->key)
        return NO_OPERATION;
    uint32_t index = (uint32_t)((uintptr_t)entry->value - 1);
    table_vacate(&gatherer->requests, entry);
    struct operation *operation = &gatherer->matching->operations[index];
    operation->is_cancelled = event->kind == TRACE_CANCELLED;
    if (event->kind == (receives ? TRACE_RECEIVE : TRACE_COMPLETE) || event->kind == TRACE_RECEIVE)
        operation->end_ns = event->end_ns;
    if (receives && event->kind == TRACE_RECEIVE) {
        operation->peer = event->peer;
        operation->tag = event->tag;
        operation->bytes = event->bytes_received;
    }
    return index;
}

static uint32_t end(struct gatherer *gatherer, const struct trace_event *event)
{
    uint32_t other = end_part(gatherer, event, false), receive = end_part(gatherer, event, true);
    return receive != NO_OPERATION ? receive : other;
}

static uint32_t operation_of(struct gatherer *gatherer, const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_SEND:
        return begin(gatherer, event, SEND_OPERATION);
    case TRACE_COLLECTIVE:
        return begin(gatherer, event, COLLECTIVE_OPERATION);
    case TRACE_PROBE:
        return add(gatherer, event, PROBE_OPERATION);
    case TRACE_POST_RECEIVE: {
        uint32_t index = begin(gatherer, event, RECEIVE_OPERATION);
        if (index != NO_OPERATION)
            gatherer->matching->operations[index].end_ns = NO_TIME;
        return index;
    }
    case TRACE_RECEIVE:
        return event->request ? end(gatherer, event) : add(gatherer, event, RECEIVE_OPERATION);
    default:
        return end(gatherer, event);
    }
}

static void note_presence(struct trace *trace, struct thread_operations *own,
                          const struct trace_event *call)
{
    if (own->count && call->start_ns - own->left_mpi_ns >= LEAST_ABSENCE_NS &&
        matching_make_room(trace, (void *)&own->absences, &own->absence_capacity,
                           own->absence_count, sizeof *own->absences))
        own->absences[own->absence_count++] = (struct time_span){own->left_mpi_ns, call->start_ns};
    own->left_mpi_ns = call->end_ns;
}

static void take_event(struct gatherer *gatherer, const struct trace_event *event)
{
    struct matching *matching = gatherer->matching;
    struct matched_rank *rank = &matching->parts->ranks[gatherer->rank_index];
    if (event->kind == TRACE_GAP) {
        rank->gap_from_ns = event->time_ns < rank->gap_from_ns ? event->time_ns : rank->gap_from_ns;
        rank->gap_to_ns = event->end_ns > rank->gap_to_ns ? event->end_ns : rank->gap_to_ns;
    }
    if (event->kind == TRACE_ENTER && event->site->kind == TRACED_MPI)
        rank->has_finalized |= strcmp(event->site->name, "MPI_Finalize") == 0;
    bool has_operation = event_has_operation(event);
    struct thread_operations *own =
        has_operation || (event->kind == TRACE_LEAVE && event->found_nothing)
            ? matching_thread(matching, gatherer->rank_index, event->thread)
            : NULL;
    if (!own)
        return;
    note_presence(matching->trace, own, event);
    if (has_operation && matching_make_room(matching->trace, (void *)&own->items, &own->capacity,
                                            own->count, sizeof *own->items))
        own->items[own->count++] = operation_of(gatherer, event);
}

/* By the profile, so that a trace that is far too large is refused before it is read. */
static double expected_operations(const struct profile *profile)
{
    double calls = 0, kept = 0, dropped = 0;
    FOR_EACH_ROW (mpi_call_row, call, profile, ROWS_MPI_CALLS)
        if (call->bytes_sent > 0)
            calls += (double)call->calls;
    FOR_EACH_ROW (trace_row, file, profile, ROWS_TRACES) {
        kept += (double)file->events;
        dropped += (double)file->dropped_events;
    }
    return dropped > 0 ? calls * kept / (kept + dropped) : calls;
}

bool matching_gather(struct matching *matching, size_t limit_bytes)
{
    struct trace *trace = matching->trace;
    struct gatherer gatherer = {
        matching, .most_operations = min_u64(limit_bytes / BYTES_PER_OPERATION, NO_OPERATION - 1)};
    if (expected_operations(trace->files->profile) > (double)gatherer.most_operations)
        return refuse(&gatherer);
    for (; gatherer.rank_index < trace->rank_count && !trace->problem[0]; gatherer.rank_index++) {
        struct matched_rank *rank = &matching->parts->ranks[gatherer.rank_index];
        struct trace_cursor *cursor =
            trace_cursor_open(trace, gatherer.rank_index, TRACE_ALL_THREADS);
        table_init(&gatherer.requests);
        rank->first_operation = (uint32_t)matching->operation_count;
        for (struct trace_event event; cursor && trace_cursor_next(cursor, &event);)
            take_event(&gatherer, &event);
        rank->end_operation = (uint32_t)matching->operation_count;
        table_release(&gatherer.requests);
        trace_cursor_close(cursor);
    }
    return !trace->problem[0];
}
