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

/* Each handle comes back as one that no request has had. */
static int start_anew(int count, MPI_Request *started)
{
    for (int n = 0; n < count; n++)
        started[n] = HANDLE(MPI_Request, HANDLE_KEY(started[n]) + RECEIVES);
    return MPI_SUCCESS;
}

static int start_anew_and_fail(int count, MPI_Request *started)
{
    start_anew(count, started);
    return MPI_ERR_OTHER;
}

static int cancel_anew(MPI_Request *cancelled)
{
    return start_anew(1, cancelled);
}

static int wait_anew(int count, MPI_Request *waited, MPI_Status *statuses)
{
    for (int n = 0; n < count; n++)
        statuses[n] = fake_status(8, false);
    return start_anew(count, waited);
}

static uint64_t received_at_all_sites(void)
{
    uint64_t bytes = 0;
    const struct table *sites = &this_thread->records[RECORD_MPI_SITE];
    for (size_t index = 0; index <= sites->mask; index++) {
        const struct mpi_site_record *site = sites->entries[index].value;
        bytes += site ? site->bytes[RECEIVED] : 0;
    }
    return bytes;
}

ISOLATED_TEST(a_request_is_followed_through_every_change_of_handle)
{
    fake_start();
    fake_supply(FUNCTION_Cancel, (void *)cancel_anew);
    fake_supply(FUNCTION_Waitall, (void *)wait_anew);
    MPI_Comm comm = fake_comm((struct fake_comm){.size = 2});
    struct call *call = fresh_call();
    call->persistent = true;
    for (int n = 0; n < RECEIVES; n++) {
        requests[n] = HANDLE(MPI_Request, n + 1);
        call->request = &requests[n];
        rule_post_receive(call, LARGE_TRANSFER_BYTES, TYPE(1), 1, comm);
    }
    fake_supply(FUNCTION_Startall, (void *)start_anew_and_fail);
    CU_ASSERT_EQUAL(wrap_Startall(RECEIVES, requests), MPI_ERR_OTHER);
    fake_supply(FUNCTION_Startall, (void *)start_anew);
    for (int round = 0; round < 3; round++) {
        wrap_Startall(RECEIVES, requests);
        wrap_Cancel(&requests[round]);
        CU_ASSERT_EQUAL(large_transfers_pending, RECEIVES);
        wrap_Waitall(RECEIVES, requests, MPI_STATUSES_IGNORE);
        CU_ASSERT_EQUAL(large_transfers_pending, 0);
    }
    CU_ASSERT_EQUAL(received_at_all_sites(), UINT64_C(8) * 3 * RECEIVES);
}
