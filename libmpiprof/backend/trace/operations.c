#include "libmpiprof/backend/trace/operations.h"

#include "libmpiprof/backend/partners.h"
#include "libmpiprof/backend/rules/point_to_point.h"

enum { REQUEST_THREAD_SHIFT = 40, INSTANCE_START_SHIFT = 32 };

ALWAYS_INLINE int32_t traced_tag(int tag)
{
    return tag < 0 ? TRACE_ANY_TAG : tag;
}

/* `communicator` may be NULL, and `peer` may be one that it lacks. */
ALWAYS_INLINE int32_t traced_peer(struct communicator *communicator, int peer)
{
    _Static_assert((int)NO_WORLD_RANK == TRACE_UNKNOWN_PEER, "they must correspond");
    if (LIKELY(communicator && (unsigned)peer < (unsigned)communicator->peers))
        return communicator_world_rank(communicator, peer);
    return peer == MPI_ANY_SOURCE ? TRACE_ANY_PEER : TRACE_UNKNOWN_PEER;
}

ALWAYS_INLINE uint64_t number_of(const struct communicator *communicator)
{
    return LIKELY(communicator) ? communicator->traced.number : 0;
}

ALWAYS_INLINE uint64_t counted_bytes(const struct call *call, enum direction direction)
{
    return excess_u64(call->site->bytes[direction], call->bytes_before[direction]);
}

ALWAYS_INLINE uint64_t new_request(const struct call *call)
{
    return (uint64_t)call->thread->record->number << REQUEST_THREAD_SHIFT |
           ++call->tracer->requests;
}

void traced_await(struct call *call, MPI_Comm comm, int dest, int send_tag, int source,
                  int receive_tag)
{
    if (!call->is_traced)
        return;
    struct communicator *communicator = communicator_if_known(comm);
    if (dest != MPI_PROC_NULL) {
        TRACE_OPERATION(call->tracer, OPERATION_SENDING, number_of(communicator),
                        trace_pair(traced_peer(communicator, dest), traced_tag(send_tag)));
        call->awaiting_words += 2;
    }
    if (source != MPI_PROC_NULL) {
        TRACE_OPERATION(call->tracer, OPERATION_RECEIVING, number_of(communicator),
                        trace_pair(traced_peer(communicator, source), traced_tag(receive_tag)));
        call->awaiting_words += 2;
    }
}

ALWAYS_INLINE void write_start(struct tracer *tracer, const struct traced_request *what)
{
    uint64_t communicator = what->communicator_number;
    if (what->parts & PART_SEND)
        TRACE_OPERATION(tracer, OPERATION_SEND, communicator, what->to, what->bytes[SENT],
                        what->number);
    if (what->parts & PART_RECEIVE)
        TRACE_OPERATION(tracer, OPERATION_POST, communicator, what->from, 0, what->number);
    if (what->parts & PART_COLLECTIVE)
        TRACE_OPERATION(tracer, OPERATION_COLLECTIVE, communicator, what->to, what->bytes[SENT],
                        what->number, what->bytes[RECEIVED], what->instance);
    if (what->parts & PART_TRANSFER)
        TRACE_OPERATION(tracer, OPERATION_TRANSFER, 0, trace_pair(TRACE_NO_PEER, TRACE_ANY_TAG),
                        what->bytes[SENT], what->number, what->bytes[RECEIVED]);
}

/* Keeps the operation with the call's request, if it has one, and writes it if it starts now. */
ALWAYS_INLINE void begin(const struct call *call, struct traced_request what)
{
    what.bytes[SENT] = counted_bytes(call, SENT);
    what.bytes[RECEIVED] = counted_bytes(call, RECEIVED);
    what.communicator_number = number_of(what.communicator);
    what.first_peer = what.communicator ? what.communicator->traced.first_peer : 0;
    if (call->request && !abi_request_is_shared(*call->request)) {
        struct request_entry *entry = requests_find(HANDLE_KEY(*call->request));
        if (LIKELY(entry)) {
            what.number =
                call->is_traced && !call->persistent && what.parts ? new_request(call) : 0;
            what.bytes[SENT] = entry->pending.transfer.bytes[SENT];
            what.bytes[RECEIVED] = entry->pending.transfer.bytes[RECEIVED];
            entry->traced = what;
        }
    }
    if (call->is_traced && !call->persistent)
        write_start(call->tracer, &what);
}

void traced_send(struct call *call, MPI_Comm comm, int dest, int tag)
{
    struct communicator *communicator = identity_of(comm);
    begin(call, (struct traced_request){.communicator = communicator,
                                        .to = trace_pair(traced_peer(communicator, dest), tag),
                                        .parts = dest != MPI_PROC_NULL ? PART_SEND : 0});
}

void traced_post_exchange(struct call *call, MPI_Comm comm, int dest, int send_tag, int source,
                          int receive_tag)
{
    struct communicator *communicator = identity_of(comm);
    begin(call, (struct traced_request){
                    .communicator = communicator,
                    .to = trace_pair(traced_peer(communicator, dest), send_tag),
                    .from = trace_pair(traced_peer(communicator, source), traced_tag(receive_tag)),
                    .parts = (dest != MPI_PROC_NULL ? PART_SEND : 0) |
                             (source != MPI_PROC_NULL ? PART_RECEIVE : 0)});
}

void traced_post(struct call *call, MPI_Comm comm, int source, int tag)
{
    struct communicator *communicator = identity_of(comm);
    begin(call, (struct traced_request){
                    .communicator = communicator,
                    .from = trace_pair(traced_peer(communicator, source), traced_tag(tag)),
                    .parts = source != MPI_PROC_NULL ? PART_RECEIVE : 0});
}

ALWAYS_INLINE uint64_t sender_of(struct communicator *communicator, const MPI_Status *status)
{
    return trace_pair(traced_peer(communicator, status->MPI_SOURCE), status->MPI_TAG);
}

void traced_receive(struct call *call, MPI_Comm comm, const MPI_Status *status)
{
    if (!call->is_traced || status->MPI_SOURCE == MPI_PROC_NULL)
        return;
    struct communicator *communicator = identity_of(comm);
    TRACE_OPERATION(call->tracer, OPERATION_RECEIVE, number_of(communicator),
                    sender_of(communicator, status), abi_status_bytes(status));
}

static bool is_truncation(int error)
{
    int error_class = MPI_SUCCESS;
    REAL(Error_class)(error, &error_class);
    return error_class == MPI_ERR_TRUNCATE;
}

void traced_failed_receive(struct call *call, int result, MPI_Comm comm, const MPI_Status *status)
{
    if (call->is_traced && is_truncation(result)) {
        struct communicator *communicator = identity_of(comm);
        TRACE_OPERATION(call->tracer, OPERATION_RECEIVE, number_of(communicator),
                        sender_of(communicator, status));
    }
}

static int32_t traced_root(struct communicator *communicator, int root)
{
    if (root == NO_ROOT)
        return TRACE_NO_PEER;
    if (!communicator->is_inter || root != MPI_ROOT)
        return traced_peer(communicator, root);
    int own_rank = TRACE_UNKNOWN_PEER;
    REAL(Group_rank)(communicators_world(), &own_rank);
    return own_rank;
}

void traced_collective(struct call *call, MPI_Comm comm, int root)
{
    struct communicator *communicator = identity_of(comm);
    if (UNLIKELY(!communicator)) {
        begin(call, (struct traced_request){0});
        return;
    }
    int size = communicator->size + (communicator->is_inter ? communicator->peers : 0);
    begin(call, (struct traced_request){.communicator = communicator,
                                        .to = trace_pair(traced_root(communicator, root), size),
                                        .instance = communicator->traced.collectives++,
                                        .parts = PART_COLLECTIVE});
}

void traced_other(struct call *call)
{
    begin(call, (struct traced_request){0});
}

void traced_transfer(struct call *call)
{
    begin(call, (struct traced_request){.parts = PART_TRANSFER});
}

/* As a request of the trace, a message lasts from the probe that takes it until it is received. */
void traced_probe(struct call *call, const int *found, MPI_Comm comm, const MPI_Message *message,
                  const MPI_Status *status)
{
    traced_poll(call, !found || *found);
    if ((found && !*found) || status->MPI_SOURCE == MPI_PROC_NULL)
        return;
    struct communicator *communicator = identity_of(comm);
    struct traced_request what = {.communicator_number = number_of(communicator),
                                  .from = sender_of(communicator, status),
                                  .number = call->is_traced && message ? new_request(call) : 0,
                                  .parts = message ? PART_RECEIVE : 0};
    if (message)
        requests_set_traced(message_key(*message), &what);
    if (!call->is_traced)
        return;
    write_start(call->tracer, &what);
    TRACE_OPERATION(call->tracer, OPERATION_PROBE, what.communicator_number, what.from,
                    abi_status_bytes(status), what.number);
}

/* False if there is no such request, or the trace knows nothing of it. */
ALWAYS_INLINE bool find_request(uint64_t key, uint64_t epoch, struct request_entry *copy)
{
    const struct request_entry *entry = requests_find_at(key, epoch);
    if (LIKELY(entry)) {
        copy->traced = entry->traced;
        copy->pending.active = entry->pending.active;
        copy->pending.transfer.awaited = entry->pending.transfer.awaited;
    }
    return entry && copy->traced.number;
}

void traced_take_message(struct call *call, const MPI_Message *message)
{
    struct request_entry entry;
    bool is_known = message && *message != MPI_MESSAGE_NO_PROC &&
                    find_request(message_key(*message), requests_epoch(), &entry);
    call->taken = is_known ? entry.traced : (struct traced_request){0};
}

void traced_receive_matched(struct call *call, const MPI_Status *status)
{
    const struct traced_request *message = &call->taken;
    if (!status)
        requests_set_traced(HANDLE_KEY(*call->request), message);
    else if (call->is_traced && message->number)
        TRACE_OPERATION(call->tracer, OPERATION_RECEIVE, message->communicator_number,
                        message->from, abi_status_bytes(status), message->number);
}

/* The communicator may have been freed since the receive was posted, even by another thread. */
static int32_t wildcard_sender(const struct traced_request *what, int source)
{
    struct communicator *communicator = what->communicator;
    if (!communicator || source < 0)
        return TRACE_UNKNOWN_PEER;
    bool is_alive = communicator->key && number_of(communicator) == what->communicator_number;
    if (is_alive && (communicator->ranks_are_world_ranks || !request_table.is_shared))
        return traced_peer(communicator, source);
    return PEER_FIRST_MEMBER - what->first_peer - source;
}

ALWAYS_INLINE void write_arrival(struct tracer *tracer, const struct request_entry *entry,
                                 const MPI_Status *status, bool is_whole)
{
    const struct traced_request *what = &entry->traced;
    uint64_t from = what->from, bytes = what->bytes[RECEIVED];
    /* Otherwise the status says nothing. */
    if (LIKELY(entry->pending.transfer.awaited)) {
        int32_t peer = (int32_t)(uint32_t)from;
        from = trace_pair(peer == TRACE_ANY_PEER ? wildcard_sender(what, status->MPI_SOURCE) : peer,
                          status->MPI_TAG);
        bytes = abi_status_bytes(status);
    }
    TRACE_OPERATION(tracer, OPERATION_RECEIVE, what->communicator_number, from,
                    is_whole ? bytes : 0, what->number);
}

ALWAYS_INLINE void write_end(struct tracer *tracer, enum trace_operation operation,
                             const struct traced_request *what)
{
    TRACE_OPERATION(tracer, operation, what->communicator_number,
                    trace_pair(TRACE_NO_PEER, TRACE_ANY_TAG), 0, what->number);
}

void traced_end(const struct call *call, MPI_Request request, uint64_t epoch,
                const MPI_Status *status, int error)
{
    struct request_entry entry;
    if (!call->is_traced || !find_request(HANDLE_KEY(request), epoch, &entry) ||
        !entry.pending.active)
        return;
    if (UNLIKELY(entry.traced.may_be_cancelled) && abi_status_cancelled(status))
        write_end(call->tracer, OPERATION_CANCELLED, &entry.traced);
    else if ((entry.traced.parts & PART_RECEIVE) && (error == MPI_SUCCESS || is_truncation(error)))
        write_arrival(call->tracer, &entry, status, error == MPI_SUCCESS);
    else
        write_end(call->tracer, OPERATION_COMPLETE, &entry.traced);
}

void traced_take_request(struct call *call, MPI_Request request)
{
    struct request_entry entry;
    bool is_active =
        find_request(HANDLE_KEY(request), requests_epoch(), &entry) && entry.pending.active;
    call->taken = is_active ? entry.traced : (struct traced_request){0};
}

void traced_freed(const struct call *call)
{
    if (call->is_traced && call->taken.number)
        write_end(call->tracer, OPERATION_FREED, &call->taken);
}

void traced_start(const struct call *call, int count, const MPI_Request *requests)
{
    for (int index = 0; index < count; index++) {
        struct traced_request what = {0};
        struct request_entry *entry = requests_find(HANDLE_KEY(requests[index]));
        if (entry) {
            entry->traced.number = call->is_traced && entry->traced.parts ? new_request(call) : 0;
            entry->traced.instance += UINT64_C(1) << INSTANCE_START_SHIFT;
            entry->traced.may_be_cancelled = false;
            what = entry->traced;
        }
        if (what.number)
            write_start(call->tracer, &what);
    }
}

void traced_cancel(MPI_Request request)
{
    struct request_entry *entry = requests_find(HANDLE_KEY(request));
    if (entry)
        entry->traced.may_be_cancelled = true;
}
