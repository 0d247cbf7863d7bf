/* A program that uses only Sessions, two of them. Built with HAS_MPI_4 where the MPI has them. */
#include "check.h"

#ifdef HAS_MPI_4
int main(void)
{
    MPI_Session first, second;
    MPI_Group group;
    MPI_Comm comm;
    int rank, value = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    MPI_Session_finalize(&first);
    MPI_Group_from_session_pset(second, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    /* expect 2 8 8 */
    MPI_Sendrecv_replace(&value, 1, MPI_INT, !rank, 0, !rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&second);
}
#endif
