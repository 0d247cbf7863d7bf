/* apart COUNT [dies]: rank 0 sends itself that many numbered messages in a session, and the others
 * two. The last rank closes its session long after them, or aborts then. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

#if MPI_VERSION >= 4
int main(int argc, char **argv)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank, ranks;
    char out = 0, in;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    MPI_Group_size(group, &ranks);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int step = 0; step < (rank == 0 ? atoi(argv[1]) : 2); step++)
        MPI_Sendrecv(&out, 1, MPI_BYTE, rank, step, &in, 1, MPI_BYTE, rank, step, comm,
                     MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    if (rank == ranks - 1)
        sleep(3);
    if (rank == ranks - 1 && argc > 2)
        abort();
    return MPI_Session_finalize(&session);
}
#endif
