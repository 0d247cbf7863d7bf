/* Finds a function of the serial stand-in for MPI that it is given, and calls it once the second
 * library, which has a real MPI, has been opened and run. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int (*get_size)(long, int *) = dlsym(dlopen(argv[1], RTLD_LAZY), "MPI_Comm_size");
    int (*run)(int, char **) = dlsym(dlopen(argv[2], RTLD_LAZY), "main");
    int size = 0;
    int failed = run(1, argv) || get_size(1234567890123, &size);
    printf("size %d\n", size);
    return failed;
}
