/* All ranks but the last close their only session long before that one, and leave with no exit
 * handlers. */
#include "check.h"

#include <unistd.h>

#ifdef HAS_MPI_4
int main(void)
{
    MPI_Session session;
    MPI_Group group;
    int rank, ranks;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Group_rank(group, &rank);
    MPI_Group_size(group, &ranks);
    MPI_Group_free(&group);
    if (rank == ranks - 1)
        sleep(3);
    MPI_Session_finalize(&session);
    if (rank < ranks - 1)
        _exit(0);
    puts("done");
    return 0;
}
#endif
