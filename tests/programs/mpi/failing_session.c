/* On 2 ranks. Rank 0 closes its session and fails, while rank 1 has work left. */
#include "check.h"

#include <unistd.h>

#ifdef HAS_MPI_4
int main(void)
{
    MPI_Session session;
    MPI_Group group;
    int rank;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    MPI_Group_free(&group);
    if (rank == 1)
        usleep(1600000);
    MPI_Session_finalize(&session);
    if (rank == 1)
        puts("done");
    return rank == 0 ? 3 : 0;
}
#endif
