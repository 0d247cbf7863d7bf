/* Fails if it meets a message or a collective call that is not its own, just after MPI starts or
 * just before it ends. Rank LATE_RANK is LATE_S seconds late for the end, and KILL_RANK dies. With
 * SESSIONS, it uses a session in place of MPI_Init; with SPAWN, a first process spawns three that
 * do the work. */
#include "tests/programs/mpi/check.h"

#include <signal.h>
#include <unistd.h>

static int number(const char *variable)
{
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, 10) : -1;
}

static void work(MPI_Comm comm)
{
    int rank, size, received[4], sum, found;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(received, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 7, comm);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(statuses[0].MPI_TAG == 7 && received[0] == (rank + size - 1) % size);
    CHECK(sum == size * (size - 1) / 2);

    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);

    if (rank == number("KILL_RANK"))
        raise(SIGKILL);
    int looks = rank == number("LATE_RANK") ? 100 * number("LATE_S") : 1;
    for (int look = 0; look < looks; look++) {
        usleep(10 * 1000);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, MPI_STATUS_IGNORE);
        CHECK(!found);
    }
    if (rank == 0)
        puts("done");
}

#if defined SESSIONS
int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    work(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}
#elif defined SPAWN
/* The arguments are the command to spawn. */
int main(int argc, char **argv)
{
    MPI_Comm other;
    int errors[3];
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[1], argv + 2, 3, MPI_INFO_NULL, 0, WORLD, &other, errors);
    else
        work(WORLD);
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
#else
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    work(WORLD);
    return MPI_Finalize();
}
#endif
