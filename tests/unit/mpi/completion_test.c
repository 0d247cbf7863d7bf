#include "libmpiprof/backend/rules/point_to_point.h"
#include "libmpiprof/backend/wrappers.h"
#include "tests/unit/mpi/fake_mpi.h"

/* More than a wrapper keeps on its stack. */
enum { RECEIVES = 40 };

static MPI_Request requests[RECEIVES];

/* The first receive fails, the second is left pending, and each of the others gets 8 bytes. */
static int wait_and_fail(int count, MPI_Request *waited, MPI_Status *statuses)
{
    for (int n = 0; n < count; n++) {
        statuses[n] = fake_status(8, false);
        statuses[n].MPI_ERROR = n == 0 ? MPI_ERR_TRUNCATE : n == 1 ? MPI_ERR_PENDING : MPI_SUCCESS;
        if (n != 1)
            waited[n] = MPI_REQUEST_NULL;
    }
    return MPI_ERR_IN_STATUS;
}

static int error_class(int code, int *result)
{
    *result = code;
    return MPI_SUCCESS;
}

ISOLATED_TEST(a_wait_that_partly_fails_counts_only_what_arrived)
{
    fake_start();
    fake_supply(FUNCTION_Waitall, (void *)wait_and_fail);
    fake_supply(FUNCTION_Error_class, (void *)error_class);
    MPI_Comm comm = fake_comm((struct fake_comm){.size = 2});
    struct call *call = fresh_call();
    for (int n = 0; n < RECEIVES; n++) {
        requests[n] = HANDLE(MPI_Request, n + 1);
        call->request = &requests[n];
        rule_post_receive(call, LARGE_TRANSFER_BYTES, TYPE(1), 1, comm);
    }
    CU_ASSERT_EQUAL(wrap_Waitall(RECEIVES, requests, MPI_STATUSES_IGNORE), MPI_ERR_IN_STATUS);
    CU_ASSERT(moved(0, 304) && messages_at(call->site) == 38);
    CU_ASSERT_EQUAL(large_transfers_pending, 1);
}
