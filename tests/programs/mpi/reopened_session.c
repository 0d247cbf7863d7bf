/* On 2 ranks. They close their only session far apart, and then meet in another. */
#include "check.h"

#include <unistd.h>

#ifdef HAS_MPI_4
static void meet(unsigned delay_s)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    sleep(rank == 1 ? delay_s : 0);
    MPI_Session_finalize(&session);
}

int main(void)
{
    meet(2);
    meet(0);
    return 0;
}
#endif
