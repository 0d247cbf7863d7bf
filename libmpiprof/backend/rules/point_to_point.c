#include "libmpiprof/backend/rules/point_to_point.h"

#include "common/core/source.h"

#include <pthread.h>

void note_receive(const struct call *call, uint64_t bytes, int source, MPI_Comm comm)
{
    struct transfer transfer = receiving(source, comm);
    struct wait_target target = wait_target_of(&transfer);
    target.bytes = bytes;
    waits_note(call, &target, 1);
}

void note_exchange(const struct call *call, struct wait_target target, int source, MPI_Comm comm)
{
    if (source == MPI_PROC_NULL)
        waits_note(call, &target, 1);
    else
        note_receive(call, target.bytes, source, comm);
}

void post_empty_transfer(const struct call *call, MPI_Comm comm)
{
    struct transfer transfer = not_sending(comm);
    transfer_post(call, &transfer);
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
    if (source != MPI_PROC_NULL)
        transfer.role = WAITS_TO_EXCHANGE;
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
    struct transfer transfer = receiving(source, comm);
    if (source != MPI_PROC_NULL)
        add_received(&transfer, bytes_of(parts * count, type));
    transfer_post(call, &transfer);
}

void rule_match(const struct call *call, const int *found, int source, const MPI_Message *message,
                const MPI_Status *status, MPI_Comm comm)
{
    rule_probe(call, found, source, status, comm);
    if ((!found || *found) && *message != MPI_MESSAGE_NO_PROC)
        requests_add(message_key(*message), &(struct pending){.transfer = not_sending(comm)});
}

void rule_take_message(struct call *call, const MPI_Message *message)
{
    struct pending was;
    call->is_from_no_process = message && *message == MPI_MESSAGE_NO_PROC;
    bool known = message && requests_end(message_key(*message), requests_epoch(), true, &was);
    call->matched_on = known ? was.transfer.traffic_key : NULL;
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
    uint64_t bytes = 0;
    struct pending was;
    for (int index = 0; index < count; index++)
        if (requests_start(HANDLE_KEY(requests[index]), call->site_key, &was)) {
            bytes += was.transfer.bytes[SENT] + was.transfer.bytes[RECEIVED];
            transfer_count(call, &was.transfer, call->ticks / (uint64_t)count);
        }
    call_note_size(call, bytes);
}
