/* Prints all that can be seen of calls that ignore the status of a failed request. Each case has a
 * good receive of 4 bytes on either side of that request. On 1 rank. */
#include "check.h"

enum failure { TRUNCATED, TRUNCATED_PERSISTENT, GENERALIZED, FAILURE_COUNT };
enum way { WAITALL, TESTALL, WAITSOME, TESTSOME, WAITANY, TESTANY, WAIT, TEST, WAY_COUNT };
enum { REQUESTS = 4, LATE = REQUESTS - 1 };

static int class_of(int error)
{
    MPI_Error_class(error, &error);
    return error;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void print_error(MPI_Comm *comm, int *error, ...)
{
    printf(" raised %d on %s", class_of(*error), *comm == WORLD ? "world" : "self");
}

static int fail_query(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    printf(" queried");
    return MPI_ERR_OTHER;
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

static void post_failure(enum failure failure, MPI_Request *request)
{
    static int in;
    if (failure == GENERALIZED) {
        MPI_Grequest_start(fail_query, free_nothing, cancel_nothing, NULL, request);
        MPI_Grequest_complete(*request);
        return;
    }
    /* Open MPI overlooks the truncation of a message to oneself whose receive comes first. */
    static int out[2];
    MPI_Request send;
    MPI_Isend(out, 2, MPI_INT, 0, 1, WORLD, &send);
    MPI_Probe(0, 1, WORLD, MPI_STATUS_IGNORE);
    if (failure == TRUNCATED) {
        MPI_Irecv(&in, 1, MPI_INT, 0, 1, WORLD, request);
    } else {
        MPI_Recv_init(&in, 1, MPI_INT, 0, 1, WORLD, request);
        MPI_Start(request);
    }
    MPI_Wait(&send, MPI_STATUS_IGNORE);
}

static int complete(enum way way, MPI_Request *requests)
{
    int done, indices[REQUESTS];
    switch (way) {
    case WAITALL:
        return MPI_Waitall(REQUESTS, requests, MPI_STATUSES_IGNORE);
    case TESTALL:
        return MPI_Testall(REQUESTS, requests, &done, MPI_STATUSES_IGNORE);
    case WAITSOME:
        return MPI_Waitsome(REQUESTS, requests, &done, indices, MPI_STATUSES_IGNORE);
    case TESTSOME:
        return MPI_Testsome(REQUESTS, requests, &done, indices, MPI_STATUSES_IGNORE);
    case WAITANY:
        return MPI_Waitany(REQUESTS - 1, requests + 1, indices, MPI_STATUS_IGNORE);
    case TESTANY:
        return MPI_Testany(REQUESTS - 1, requests + 1, indices, &done, MPI_STATUS_IGNORE);
    case WAIT:
        return MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    default:
        return MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
    }
}

/* With `is_late`, a further receive is still pending. */
static void run_case(enum failure failure, enum way way, int is_late)
{
    static int in[REQUESTS];
    MPI_Request requests[REQUESTS] = {[LATE] = MPI_REQUEST_NULL};
    printf("failure %d, way %d, late %d:", failure, way, is_late);
    for (int n = 0; n < LATE; n += 2) {
        MPI_Irecv(&in[n], 1, MPI_INT, 0, 0, WORLD, &requests[n]); // @good
        MPI_Send(&n, 1, MPI_INT, 0, 0, WORLD);
    }
    post_failure(failure, &requests[1]);
    if (is_late)
        MPI_Irecv(&in[LATE], 1, MPI_INT, 0, 2, WORLD, &requests[LATE]);
    printf(" returned %d, left", class_of(complete(way, requests)));
    for (int n = 0; n < REQUESTS; n++)
        printf(" %d", requests[n] != MPI_REQUEST_NULL);
    if (is_late)
        MPI_Send(&is_late, 1, MPI_INT, 0, 2, WORLD);
    for (int n = 0; n < REQUESTS; n++)
        printf(", then %d", class_of(MPI_Wait(&requests[n], MPI_STATUS_IGNORE)));
    printf("\n");
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(print_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    for (enum failure failure = 0; failure < FAILURE_COUNT; failure++)
        for (enum way way = 0; way < WAY_COUNT; way++) {
            run_case(failure, way, 0);
#ifdef OPEN_MPI
            int gives_up = failure != GENERALIZED;
#else
            int gives_up = 0;
#endif
            if (way != WAITALL || gives_up)
                run_case(failure, way, 1);
        }
    return MPI_Finalize();
}
