#include "libmpiprof/backend/own_statuses.h"

#include "common/core/alternate_stack.h"
#include "libmpiprof/backend/requests.h"

#include <pthread.h>

#if defined OPEN_MPI

/* MPI_ERR_PROC_FAILED_PENDING, which the mpi.h of version 4 lacks. */
enum { ERROR_PEER_FAILED_PENDING = 76 };

typedef int wait_all_function(size_t count, MPI_Request *requests, MPI_Status *statuses);

/* The start of ompi_request_fns_t. */
struct request_functions {
    void *test, *test_any, *test_all, *test_some, *wait, *wait_any;
    wait_all_function *wait_all;
};

static wait_all_function *wait_all;

static int fail_in_status(void *state, MPI_Status *status)
{
    (void)state;
    status->MPI_ERROR = MPI_ERR_TRUNCATE;
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

/* Tried on a request of our own, since the version number would miss a backported fix. */
static bool sees_failure_without_statuses(void)
{
    MPI_Request request;
    if (REAL(Grequest_start)(fail_in_status, free_nothing, cancel_nothing, NULL, &request) !=
        MPI_SUCCESS)
        return true;
    REAL(Grequest_complete)(request);
    bool sees = wait_all(1, &request, MPI_STATUSES_IGNORE) != MPI_SUCCESS;
    if (request != MPI_REQUEST_NULL)
        REAL(Request_free)(&request);
    return sees;
}

static bool is_error_in_any_version(MPI_Request request, int error)
{
    struct pending pending;
    return error == MPI_ERR_PENDING || error == ERROR_PEER_FAILED_PENDING ||
           (requests_peek(HANDLE_KEY(request), requests_epoch(), &pending) &&
            pending_is_generalized(&pending));
}

COLD static int result_without_statuses(size_t count, const MPI_Request *requests,
                                        const MPI_Status *statuses)
{
    for (size_t index = 0; index < count; index++) {
        int error = statuses[index].MPI_ERROR;
        if (error != MPI_SUCCESS && is_error_in_any_version(requests[index], error))
            return MPI_ERR_IN_STATUS;
    }
    return sees_failure_without_statuses() ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

static int wait_all_as_asked(size_t count, MPI_Request *requests, MPI_Status *statuses)
{
    if (!statuses || statuses != call_context.own_statuses)
        return wait_all(count, requests, statuses);
    call_context.own_statuses = NULL;
    int result = wait_all(count, requests, statuses);
    for (size_t index = 0; index < count; index++)
        if (UNLIKELY(statuses[index].MPI_ERROR != MPI_SUCCESS))
            return result_without_statuses(count, requests, statuses);
    return result;
}

/* Only where the table holds what it is expected to. */
static void replace_wait_all(void *unused)
{
    (void)unused;
    struct request_functions *functions = mpi_library.find_data("ompi_request_functions");
    wait_all = (wait_all_function *)mpi_library.find_data("ompi_request_default_wait_all");
    if (functions && wait_all && functions->wait_all == wait_all)
        __atomic_store_n(&functions->wait_all, wait_all_as_asked, __ATOMIC_RELEASE);
}

static void replace_on_alternate_stack(void)
{
    alternate_stack_run(replace_wait_all, NULL);
}

void own_statuses_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_on_alternate_stack);
}

#else

void own_statuses_prepare(void)
{
}

#endif
