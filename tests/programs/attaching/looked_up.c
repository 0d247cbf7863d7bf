/* Finds MPI's functions by name, as Julia's MPI.jl and ctypes do. The arguments are the MPI's
 * library, and where to look: "default", "program", "library" or "deep-library". */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { MPICH_WORLD = 0x44000000 };

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int flags = strcmp(argv[2], "library") == 0 ? RTLD_LOCAL : RTLD_GLOBAL;
    void *mpi = dlopen(argv[1], RTLD_LAZY | flags | (strstr(argv[2], "deep") ? RTLD_DEEPBIND : 0));
    void *place = mpi;
    if (!strstr(argv[2], "library"))
        place = strcmp(argv[2], "program") == 0 ? dlopen(NULL, RTLD_LAZY) : RTLD_DEFAULT;
    void *open_mpi_world = dlsym(mpi, "ompi_mpi_comm_world");
    intptr_t world = open_mpi_world ? (intptr_t)open_mpi_world : MPICH_WORLD;

    int (*init)(void *, void *) = dlsym(place, "MPI_Init");
    if (dlerror())
        return 3;
    init(NULL, NULL);
    ((int (*)(intptr_t))dlsym(place, "MPI_Barrier"))(world); /* @barrier */
    ((int (*)(intptr_t))dlsym(place, "PMPI_Barrier"))(world);
    if (!dlsym(place, "MPI_Comm_toint"))
        printf("%s\n", strstr(dlerror(), "undefined symbol"));
    return ((int (*)(void))dlsym(place, "MPI_Finalize"))();
}
