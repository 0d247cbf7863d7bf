/* With BYTES, a library that takes so much of the loader's room for thread-local variables.
 * Otherwise a program that opens all those that fit, and then uses MPI and OpenMP. */
#ifdef BYTES
static _Thread_local char room[BYTES] __attribute__((tls_model("initial-exec")));
char *find_room(void);

char *find_room(void)
{
    return room;
}
#else
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int refused = 0;
    for (int index = 1; index < argc; index++)
        refused = !dlopen(argv[index], RTLD_NOW);
    printf("%s\n", refused ? dlerror() : "there is room left");
    MPI_Init(&argc, &argv);
#pragma omp parallel num_threads(1)
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
#endif
