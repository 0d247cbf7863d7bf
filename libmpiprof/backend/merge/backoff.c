#include "libmpiprof/backend/merge/backoff.h"

#include "common/base/clock.h"

/* Short, because MPI moves the program's last buffered messages only while it is being called. */
enum { NAP_NS = 100 * 1000, TESTS_BETWEEN_NAPS = 16 };

bool wait_with_backoff(MPI_Request *request, uint64_t limit_ns)
{
    uint64_t waited_ns = 0, last_ns = clock_read_ns(CLOCK_MONOTONIC);
    do {
        for (int test = 0; test < TESTS_BETWEEN_NAPS; test++) {
            int done = 0;
            if (REAL(Test)(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done)
                return true;
        }
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC);
        waited_ns += min_u64(now_ns - last_ns, NS_PER_S);
        last_ns = now_ns;
    } while (waited_ns < limit_ns);
    return false;
}

void maxima_with_backoff(int *values, int count, MPI_Comm comm)
{
#if defined OPEN_MPI
    MPI_Op max = mpi_library.find_data("ompi_mpi_op_max");
#else
    MPI_Op max = MPI_MAX;
#endif
    MPI_Request request;
    if (REAL(Iallreduce)(MPI_IN_PLACE, values, count, MPI_INT, max, comm, &request) == MPI_SUCCESS)
        wait_with_backoff(&request, UINT64_MAX);
}

int max_with_backoff(int value, MPI_Comm comm)
{
    maxima_with_backoff(&value, 1, comm);
    return value;
}
