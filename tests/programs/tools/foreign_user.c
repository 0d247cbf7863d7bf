/* A program for foreign_mpi.c. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(long comm, int *size);
int MPI_Finalize(void);

int main(int argc, char **argv)
{
    int size = 0;
    int failed = MPI_Init(&argc, &argv) || MPI_Comm_size(1234567890123, &size) || MPI_Finalize();
    printf("size %d\n", size);
    return failed;
}
