/* The least that any profiler can cost: wrappers that only count their calls, and read the clock on
 * both sides of those that can block. MPI_Pcontrol turns that off and on. */
#include "bare_calls.h"
#include "read_clock.h"

/* Exported, so that the compiler keeps it. */
_Thread_local __attribute__((tls_model("initial-exec"))) long floor_calls;

static int is_on = 1;

__attribute__((constructor)) static void start(void)
{
    find_bare_calls();
}

int MPI_Pcontrol(const int level, ...)
{
    is_on = level;
    return MPI_SUCCESS;
}

static inline void read_clock_if_on(void)
{
    if (is_on)
        READ_CLOCK();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own
#define COUNTED(f, parameters, arguments)                                                          \
    int MPI_##f parameters                                                                         \
    {                                                                                              \
        int result = bare_##f arguments;                                                           \
        floor_calls++;                                                                             \
        return result;                                                                             \
    }

#define TIMED(f, parameters, arguments)                                                            \
    int MPI_##f parameters                                                                         \
    {                                                                                              \
        read_clock_if_on();                                                                        \
        int result = bare_##f arguments;                                                           \
        read_clock_if_on();                                                                        \
        floor_calls++;                                                                             \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

COUNTED(Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))
COUNTED(Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status))
COUNTED(Testany, (int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status),
        (count, requests, index, flag, status))
COUNTED(Irecv,
        (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
         MPI_Request *request),
        (buf, count, type, source, tag, comm, request))
COUNTED(Isend,
        (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
         MPI_Request *request),
        (buf, count, type, dest, tag, comm, request))

TIMED(Allreduce,
      (const void *buf, void *sum, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
      (buf, sum, count, type, op, comm))
TIMED(Bcast, (void *buf, int count, MPI_Datatype type, int root, MPI_Comm comm),
      (buf, count, type, root, comm))
TIMED(Waitall, (int count, MPI_Request *requests, MPI_Status *statuses),
      (count, requests, statuses))
TIMED(Send, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm),
      (buf, count, type, dest, tag, comm))
TIMED(Recv,
      (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
       MPI_Status *status),
      (buf, count, type, source, tag, comm, status))
