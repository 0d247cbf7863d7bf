/* Calls MPI through library.c. With two arguments, renames the first to the second before the end.
 */
#include <mpi.h>
#include <stdio.h>

void library_meet(void);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    library_meet();
    int failed = argc == 3 && rename(argv[1], argv[2]) != 0;
    MPI_Finalize();
    return failed;
}
