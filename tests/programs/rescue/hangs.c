/* Four ranks that hang in the way that the argument names. */
#include "../mpi/check.h"

#include <string.h>
#include <unistd.h>

static int number;

/* Ranks 0 to 2 each receive from the next, and rank 3 is only held up by them. */
static void cycle(int rank)
{
    if (rank < 3)
        MPI_Recv(&number, 1, MPI_INT, (rank + 1) % 3, 0, WORLD, MPI_STATUS_IGNORE); /* @cycle */
    MPI_Barrier(WORLD);                                                             /* @bystander */
    number = 0; /* so that it is no tail call */
}

/* In a communicator with the order reversed, world rank 3 polls for 2, which waits for 3. */
static void requests(int rank)
{
    MPI_Comm reversed;
    MPI_Request request;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Irecv(&number, 1, MPI_INT, rank == 3, 0, reversed, &request);
    for (int done = 0; rank == 3 && !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE); /* @poll */
    MPI_Wait(&request, MPI_STATUS_IGNORE);            /* @wait */
}

static void mismatch(int rank)
{
    if (rank == 2)
        MPI_Barrier(WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, WORLD);
}

/* No deadlock: rank 3 might still send to rank 0. */
static void slow(int rank)
{
    if (rank == 0)
        MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 3)
        sleep(100);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*hang)(int rank);
    } ways[] = {{"cycle", cycle}, {"requests", requests}, {"mismatch", mismatch}, {"slow", slow}};
    MPI_Init(&argc, &argv);
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
        if (strcmp(argv[1], ways[way].name) == 0)
            ways[way].hang(world_rank());
    return MPI_Finalize();
}
