/* Fills the state folder's disk, and then makes the profiler need more room there. */
#include "../mpi/check.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define TEN(code) code code code code code code code code code code

static void fill(const char *path)
{
    static const char page[4096];
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (write(file, page, sizeof page) > 0)
        continue;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD);
    fill(argv[1]);
    TEN(TEN(TEN(MPI_Bcast(&argc, 1, MPI_INT, 0, MPI_COMM_SELF);)))
    MPI_Barrier(WORLD);
    if (argc > 2)
        raise(SIGKILL);
    return MPI_Finalize();
}
