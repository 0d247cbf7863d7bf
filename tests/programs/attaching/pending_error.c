/* Asks for the loader's message only after its first MPI call and its first OpenMP construct. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int started;
    dlopen("libfirst-absent.so", RTLD_LAZY);
    MPI_Initialized(&started);
    printf("%s\n", dlerror());
    dlopen("libsecond-absent.so", RTLD_LAZY);
#pragma omp parallel num_threads(1)
    MPI_Initialized(&started);
    printf("%s\n", dlerror());
    MPI_Init(&argc, &argv);
    return MPI_Finalize();
}
