#include "libmpiprof/backend/rules/one_sided.h"

static void access_target(const struct call *call, MPI_Count sent, MPI_Datatype sent_type,
                          MPI_Count received, MPI_Datatype received_type, int target)
{
    struct transfer transfer = transfer_on(NULL);
    if (target != MPI_PROC_NULL) {
        transfer.bytes[SENT] = bytes_of(sent, sent_type);
        transfer.bytes[RECEIVED] = bytes_of(received, received_type);
        transfer.sized = larger_direction(&transfer);
    }
    transfer_post(call, &transfer);
}

void rule_put(const struct call *call, MPI_Count count, MPI_Datatype type, int target)
{
    access_target(call, count, type, 0, type, target);
}

void rule_get(const struct call *call, MPI_Count count, MPI_Datatype type, int target)
{
    access_target(call, 0, type, count, type, target);
}

/* With MPI_NO_OP the origin's buffer, count and type are all ignored. */
void rule_fetch(const struct call *call, MPI_Count count, MPI_Datatype type, MPI_Count result_count,
                MPI_Datatype result_type, int target, MPI_Op op)
{
    access_target(call, op == MPI_NO_OP ? 0 : count, type, result_count, result_type, target);
}

/* The new value and the one to compare with both travel. */
void rule_swap(const struct call *call, MPI_Datatype type, int target)
{
    access_target(call, 2, type, 1, type, target);
}
