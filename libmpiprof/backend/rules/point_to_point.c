#include "libmpiprof/backend/rules/point_to_point.h"

#include "common/runtime/source.h"

#include <pthread.h>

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

void rule_send(const struct call *call, MPI_Count count, MPI_Datatype type, int dest, MPI_Comm comm)
{
    struct transfer transfer = sending(count, type, dest, comm);
    transfer_post(call, &transfer);
}

void rule_receive(const struct call *call, const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    add_arrived(&transfer, status);
    transfer_count(call, &transfer, call->ticks);
}

void rule_post_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int source,
                       MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    if (source != MPI_PROC_NULL)
        add_awaited(&transfer, count, type);
    transfer_post(call, &transfer);
}

void rule_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                       const MPI_Status *status, MPI_Comm comm)
{
    struct transfer transfer = sending(count, type, dest, comm);
    add_arrived(&transfer, status);
    transfer_count(call, &transfer, call->ticks);
}

static void note_missing_status(void)
{
    source_note("received bytes", SOURCE_MEASURED,
                "MPICH gives no status for MPI_Isendrecv and MPI_Isendrecv_replace, so theirs are "
                "an estimate: the sizes of the buffers");
}

void rule_post_send_receive(const struct call *call, MPI_Count count, MPI_Datatype type, int dest,
                            MPI_Count receive_count, MPI_Datatype receive_type, int source,
                            MPI_Comm comm)
{
    struct transfer transfer = sending(count, type, dest, comm);
    if (source != MPI_PROC_NULL && ABI_ISENDRECV_SETS_STATUS) {
        add_awaited(&transfer, receive_count, receive_type);
    } else if (source != MPI_PROC_NULL) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, note_missing_status);
        add_received(&transfer, bytes_of(receive_count, receive_type));
    }
    transfer_post(call, &transfer);
}

void rule_send_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                     int dest, MPI_Comm comm)
{
    rule_send(call, parts * count, type, dest, comm);
}

void rule_receive_parts(const struct call *call, int parts, MPI_Count count, MPI_Datatype type,
                        int source, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    if (source != MPI_PROC_NULL)
        add_received(&transfer, bytes_of(parts * count, type));
    transfer_post(call, &transfer);
}

/* A message waits among the requests, to pass on its communicator. MPICH gives it the handle that
 * its request will have, so its key is made to differ. */
static uint64_t message_key(MPI_Message message)
{
    return HANDLE_KEY(message) ^ UINT64_C(1) << 62;
}

void rule_match(const struct call *call, const int *found, const MPI_Message *message,
                MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    transfer_count(call, &transfer, call->ticks);
    if ((!found || *found) && *message != MPI_MESSAGE_NO_PROC)
        requests_add(message_key(*message), &(struct pending){.transfer = transfer});
}

void rule_take_message(struct call *call, const MPI_Message *message)
{
    struct pending was;
    call->is_from_no_process = message && *message == MPI_MESSAGE_NO_PROC;
    bool known = message && requests_end(message_key(*message), requests_epoch(), true, &was);
    call->matched_on = known ? was.transfer.channel : NULL;
}

void rule_receive_matched(const struct call *call, const MPI_Status *status)
{
    struct transfer transfer = transfer_on(call->matched_on);
    if (!call->is_from_no_process)
        add_received(&transfer, abi_status_bytes(status));
    transfer_count(call, &transfer, call->ticks);
}

void rule_post_matched(const struct call *call, MPI_Count count, MPI_Datatype type)
{
    struct transfer transfer = transfer_on(call->matched_on);
    if (!call->is_from_no_process)
        add_awaited(&transfer, count, type);
    transfer_post(call, &transfer);
}

void rule_start(const struct call *call, int count, const MPI_Request *requests)
{
    struct pending was;
    for (int index = 0; index < count; index++)
        if (requests_start(HANDLE_KEY(requests[index]), call->site_key, &was))
            transfer_count(call, &was.transfer, call->ticks / (uint64_t)count);
}
