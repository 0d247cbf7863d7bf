/* Messages between two ranks. What is sent counts when it is posted. What is received is what a
 * status shows, at the site that posted the receive. MPI_PROC_NULL moves nothing. */
#ifndef MPIPROF_BACKEND_RULES_POINT_TO_POINT_H
#define MPIPROF_BACKEND_RULES_POINT_TO_POINT_H

#include "libmpiprof/backend/requests.h"

/* The transfer of a call that may send a message; with MPI_PROC_NULL, it sends none. */
ALWAYS_INLINE struct transfer sending(MPI_Count count, MPI_Datatype type, int dest, MPI_Comm comm)
{
    struct communicator *communicator = communicator_of(comm);
    struct transfer transfer = transfer_on(channel_or_none(communicator));
    if (dest != MPI_PROC_NULL) {
        transfer.bytes[SENT] = bytes_of(count, type);
        transfer.sized = SENDING;
        if (communicator)
            transfer.world_peer = communicator_world_rank(communicator, dest);
    }
    return transfer;
}

ALWAYS_INLINE struct transfer not_sending(MPI_Comm comm)
{
    return transfer_on(channel_or_none(communicator_of(comm)));
}

ALWAYS_INLINE void add_received(struct transfer *transfer, uint64_t bytes)
{
    transfer->bytes[RECEIVED] = bytes;
    transfer->sized |= RECEIVING;
}

ALWAYS_INLINE void add_arrived(struct transfer *transfer, const MPI_Status *status)
{
    if (status->MPI_SOURCE != MPI_PROC_NULL)
        add_received(transfer, abi_status_bytes(status));
}

ALWAYS_INLINE void add_awaited(struct transfer *transfer, MPI_Count count, MPI_Datatype type)
{
    transfer->bytes[RECEIVED] = bytes_of(count, type);
    transfer->awaited = RECEIVING;
}

/* These three are inline because they are the hottest. */
ALWAYS_INLINE void rule_send(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                             MPI_Comm comm)
{
    struct transfer transfer = sending(count, type, dest, comm);
    transfer_post(call, &transfer);
}

ALWAYS_INLINE void rule_receive(const struct call *call, const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    add_arrived(&transfer, status);
    transfer_count(call, &transfer, call->ticks);
}

ALWAYS_INLINE void rule_post_receive(const struct call *call, MPI_Count count, MPI_Datatype type,
                                     int source, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    if (source != MPI_PROC_NULL)
        add_awaited(&transfer, count, type);
    transfer_post(call, &transfer);
}

void rule_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                       const MPI_Status *status, MPI_Comm comm);
void rule_post_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                            MPI_Count receive_count, MPI_Datatype receive_type, int source,
                            MPI_Comm comm);

/* Partitioned calls: all the parts are one message, whose size both sides must state exactly. */
void rule_send_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                     int dest, MPI_Comm comm);
void rule_receive_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                        int source, MPI_Comm comm);

/* Matched probes. `found` is NULL for the probe that waits. take_message runs before its call. */
void rule_match(const struct call *call, const int *found, const MPI_Message *message,
                MPI_Comm comm);
void rule_take_message(struct call *call, const MPI_Message *message);
void rule_receive_matched(const struct call *call, const MPI_Status *status);
void rule_post_matched(const struct call *call, MPI_Count count, MPI_Datatype type);

/* Persistent requests of every kind. */
void rule_start(const struct call *call, int count, const MPI_Request *requests);

#endif
