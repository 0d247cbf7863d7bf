/* Three ranks pass messages round a ring. Then ranks 0 and 2 wait for rank 1, which waits for a
 * file named "go" and ends in the way that the argument names. */
#include "../mpi/check.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void end(const char *way)
{
    if (strcmp(way, "abort") == 0)
        MPI_Abort(WORLD, 7); /* @abort */
    if (strcmp(way, "exit") == 0)
        exit(5); /* @exit */
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "fault") == 0)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
}

int main(int argc, char **argv)
{
    int numbers[25] = {0};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    MPI_Init(&argc, &argv);
    int rank = world_rank(), next = (rank + 1) % 3, previous = (rank + 2) % 3;
    for (int round = 0; round < 7; round++)
        MPI_Sendrecv_replace(numbers, 25, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Recv(numbers, 1, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE); /* @receive */
    if (rank == 1) {
        fclose(fopen("ready", "w"));
        while (access("go", F_OK) != 0)
            usleep(5000);
        end(argv[1]);
        MPI_Send(numbers, 1, MPI_INT, 0, 1, WORLD);
    }
    MPI_Barrier(WORLD); /* @barrier */
    return MPI_Finalize();
}
