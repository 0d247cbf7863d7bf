/* Watches MPI's clock for 0.3 s. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (double end_s = MPI_Wtime() + 0.3; MPI_Wtime() < end_s;) // @watch
        ;
    return MPI_Finalize();
}
