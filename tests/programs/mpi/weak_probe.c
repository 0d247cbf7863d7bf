/* A program that uses MPI only if it finds one, and is built with none. */
#include <stdio.h>

int MPI_Initialized(int *flag) __attribute__((weak));
int MPI_Comm_size(long comm, int *size) __attribute__((weak));

int main(void)
{
    int started = 0, size = 1;
    if (MPI_Initialized)
        MPI_Initialized(&started);
    if (MPI_Comm_size)
        MPI_Comm_size(0, &size);
    printf("started %d size %d\n", started, size);
    return 0;
}
