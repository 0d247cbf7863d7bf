/* Adds what an MPI call did to the trace. Wrappers call these if call->tracer is set,
 * after the call's rule, and only if the call succeeded. */
#ifndef MPIPROF_BACKEND_TRACE_OPERATIONS_H
#define MPIPROF_BACKEND_TRACE_OPERATIONS_H

#include "libmpiprof/backend/trace/identity.h"
#include "libmpiprof/backend/trace/quick_call.h"

enum { NO_ROOT = INT32_MIN };

/* Before a blocking call, whose arguments MPI has yet to check. Either peer may be MPI_PROC_NULL.
 * call_leave() takes it back. */
void traced_await(struct call *call, MPI_Comm comm, int dest, int send_tag, int source,
                  int receive_tag);

/* Before the rule, for those below that take the bytes which it counts. */
ALWAYS_INLINE void traced_note_bytes(struct call *call)
{
    call->bytes_before[SENT] = call->site->bytes[SENT];
    call->bytes_before[RECEIVED] = call->site->bytes[RECEIVED];
}

void traced_send(struct call *call, MPI_Comm comm, int dest, int tag);
void traced_receive(struct call *call, MPI_Comm comm, const MPI_Status *status);
void traced_post(struct call *call, MPI_Comm comm, int source, int tag);
void traced_post_exchange(struct call *call, MPI_Comm comm, int dest, int send_tag, int source,
                          int receive_tag);
void traced_collective(struct call *call, MPI_Comm comm, int root);
void traced_transfer(struct call *call);
/* A request that the trace does not follow. */
void traced_other(struct call *call);

/* For a blocking receive that failed. A message that was too long has still been taken. */
void traced_failed_receive(struct call *call, int result, MPI_Comm comm, const MPI_Status *status);

/* `found` is NULL for a probe that waits, and `message` for one that takes none. */
void traced_probe(struct call *call, const int *found, MPI_Comm comm, const MPI_Message *message,
                  const MPI_Status *status);

/* The first runs before its call and that call's rule. `status` is NULL if there is a request. */
void traced_take_message(struct call *call, const MPI_Message *message);
void traced_receive_matched(struct call *call, const MPI_Status *status);

/* Of requests. The first runs before the table of requests learns of the call. */
void traced_end(const struct call *call, MPI_Request request, uint64_t epoch,
                const MPI_Status *status, int error);
/* Before the call that frees it, and after that. */
void traced_take_request(struct call *call, MPI_Request request);
void traced_freed(const struct call *call);
void traced_start(const struct call *call, int count, const MPI_Request *requests);
void traced_cancel(MPI_Request request);

ALWAYS_INLINE void traced_poll(const struct call *call, bool found)
{
    if (!found && call->is_traced)
        trace_note_failed_poll(call->tracer);
}

#endif
