/* Messages between two ranks. What is sent counts when it is posted. What is received is what a
 * status shows, at the site that posted the receive. MPI_PROC_NULL moves nothing. */
#ifndef MPIPROF_BACKEND_RULES_POINT_TO_POINT_H
#define MPIPROF_BACKEND_RULES_POINT_TO_POINT_H

#include "libmpiprof/backend/counting.h"
#include "libmpiprof/backend/polling.h"

/* The transfer of a call that may send a message; with MPI_PROC_NULL, it sends none. */
ALWAYS_INLINE struct transfer sending(MPI_Count count, MPI_Datatype type, int dest, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    struct transfer transfer = transfer_on(traffic_key_or_none(communicator));
    if (LIKELY(dest != MPI_PROC_NULL)) {
        transfer.bytes[SENT] = bytes_of(count, type);
        transfer.sized = SENDING;
        transfer.role = WAITS_TO_SEND;
        if (LIKELY(communicator))
            transfer.world_peer = communicator_world_rank(communicator, dest);
    }
    return transfer;
}

ALWAYS_INLINE struct transfer not_sending(MPI_Comm comm)
{
    return transfer_on(traffic_key_or_none(communicator_of(comm)));
}

ALWAYS_INLINE struct transfer receiving(int source, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    struct transfer transfer = transfer_on(traffic_key_or_none(communicator));
    if (LIKELY(source != MPI_PROC_NULL)) {
        transfer.role = WAITS_TO_RECEIVE;
        if (LIKELY(communicator))
            transfer.world_peer = communicator_world_rank(communicator, source);
    }
    return transfer;
}

ALWAYS_INLINE void add_received(struct transfer *transfer, uint64_t bytes)
{
    transfer->bytes[RECEIVED] = bytes;
    transfer->sized |= RECEIVING;
}

ALWAYS_INLINE void add_arrived(struct transfer *transfer, const MPI_Status *status)
{
    if (LIKELY(status->MPI_SOURCE != MPI_PROC_NULL))
        add_received(transfer, abi_status_bytes(status));
}

ALWAYS_INLINE void add_awaited(struct transfer *transfer, MPI_Count count, MPI_Datatype type)
{
    transfer->bytes[RECEIVED] = bytes_of(count, type);
    transfer->awaited = RECEIVING;
}

/* For a blocking call that has received, and may have waited. */
void note_receive(const struct call *call, uint64_t bytes, int source, MPI_Comm comm);
void note_exchange(const struct call *call, struct wait_target target, int source, MPI_Comm comm);

void post_empty_transfer(const struct call *call, MPI_Comm comm);

/* Apart, so that the compiler knows what the usual transfer does. */
ALWAYS_INLINE void post_to_no_process(const struct call *call, MPI_Comm comm)
{
    struct call copy;
    post_empty_transfer(call_copy_for_rule(&copy, call), comm);
}

/* The hottest rules are inline. */
ALWAYS_INLINE void rule_send(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                             MPI_Comm comm)
{
    if (UNLIKELY(dest == MPI_PROC_NULL)) {
        post_to_no_process(call, comm);
        return;
    }
    struct transfer transfer = sending(count, type, dest, comm);
    transfer_post(call, &transfer);
}

ALWAYS_INLINE void rule_receive(const struct call *call, const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    add_arrived(&transfer, status);
    transfer_count(call, &transfer, call->ticks);
    if (call_may_have_waited(call) && status->MPI_SOURCE != MPI_PROC_NULL)
        note_receive(CALL_COPY(call), transfer.bytes[RECEIVED], status->MPI_SOURCE, comm);
}

ALWAYS_INLINE void rule_post_receive(const struct call *call, MPI_Count count, MPI_Datatype type,
                                     int source, MPI_Comm comm)
{
    if (UNLIKELY(source == MPI_PROC_NULL)) {
        post_to_no_process(call, comm);
        return;
    }
    struct transfer transfer = receiving(source, comm);
    add_awaited(&transfer, count, type);
    transfer_post(call, &transfer);
}

ALWAYS_INLINE void rule_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type,
                                     int dest, const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = sending(count, type, dest, comm);
    add_arrived(&transfer, status);
    transfer_count(call, &transfer, call->ticks);
    if (call_may_have_waited(call))
        note_exchange(CALL_COPY(call), wait_target_of(&transfer), status->MPI_SOURCE, comm);
}

void rule_post_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                            MPI_Count receive_count, MPI_Datatype receive_type, int source,
                            MPI_Comm comm);

/* Partitioned calls: all the parts are one message, whose size both sides must state exactly. */
void rule_send_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                     int dest, MPI_Comm comm);
void rule_receive_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                        int source, MPI_Comm comm);

/* `found` is NULL for a probe that waits. */
ALWAYS_INLINE void rule_probe(const struct call *call, const int *found, int source,
                              const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    transfer_count(call, &transfer, call->ticks);
    if (!call->timed || source == MPI_PROC_NULL)
        return;
    if (found && !*found) {
        struct transfer awaited = receiving(source, comm);
        polling_note_miss(CALL_COPY(call), wait_target_of(&awaited), transfer.traffic_key);
    } else if (call_may_have_waited(call)) {
        note_receive(CALL_COPY(call), 0, status->MPI_SOURCE, comm);
    }
}

/* A message waits among the requests, to pass on its communicator. MPICH gives it the handle that
 * its request will have, so its key is made to differ. */
static inline uint64_t message_key(MPI_Message message)
{
    return HANDLE_KEY(message) ^ UINT64_C(1) << 62;
}

/* Matched probes. take_message runs before its call. */
void rule_match(const struct call *call, const int *found, int source, const MPI_Message *message,
                const MPI_Status *status, MPI_Comm comm);
void rule_take_message(struct call *call, const MPI_Message *message);
void rule_receive_matched(const struct call *call, const MPI_Status *status);
void rule_post_matched(const struct call *call, MPI_Count count, MPI_Datatype type);

/* Persistent requests of every kind. */
void rule_start(const struct call *call, int count, const MPI_Request *requests);

#endif
