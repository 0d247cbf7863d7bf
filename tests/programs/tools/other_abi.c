/* A layer that gives MPICH another ABI, that of foreign_user.c. It links MPICH and looks its
 * functions up there. With STANDARD it claims that version of MPI-5's ABI, and has MPICH's mark. */
#include <dlfcn.h>

enum { MPICH_WORLD = 0x44000000 };

#define UNDER(name, ...) ((int (*)(__VA_ARGS__))dlsym(dlopen("libmpich.so.12", RTLD_LAZY), name))
#define DEFINE(name, ...)                                                                          \
    int MPI_##name(__VA_ARGS__) __attribute__((alias("PMPI_" #name)));                             \
    int PMPI_##name(__VA_ARGS__);                                                                  \
    int PMPI_##name(__VA_ARGS__)

DEFINE(Init, int *argc, char ***argv)
{
    return UNDER("MPI_Init", int *, char ***)(argc, argv);
}

DEFINE(Comm_size, long comm, int *size)
{
    return comm != 1234567890123 || UNDER("MPI_Comm_size", int, int *)(MPICH_WORLD, size);
}

DEFINE(Finalize, void)
{
    return UNDER("MPI_Finalize", void)();
}

DEFINE(Get_version, int *major, int *minor)
{
    return UNDER("MPI_Get_version", int *, int *)(major, minor);
}

#ifdef STANDARD
char MPIR_Dup_fn;

DEFINE(Abi_get_version, int *major, int *minor)
{
    *major = STANDARD;
    *minor = 0;
    return 0;
}
#endif
