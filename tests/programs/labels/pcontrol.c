/* IPM's regions, among calls whose second argument is only what a register happened to hold. */
#include "bounds.h"

#include <mpi.h>
#include <string.h>
#include <sys/mman.h>

static __attribute__((noinline)) int control(int level, const char *name)
{
    return MPI_Pcontrol(level, name);
}

/* Leaves the text in the register of a second argument. */
static __attribute__((noinline)) void leave(int unused, const char *text)
{
    __asm__ volatile("" ::"r"(unused), "r"(text));
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', 4096);
    mprotect(pages + 4096, 4096, PROT_NONE);
    MPI_Pcontrol(1, pages + 4090);
    MPI_Pcontrol(-1, pages + 4090);
    MPI_Pcontrol(1, pages + 4096);
    MPI_Pcontrol(1, 42);

    MPI_Pcontrol(0);
    barrier();
    MPI_Pcontrol(1, "never ended");
    barrier();

    struct bounds solve = {0};
    BEGIN(solve, MPI_Pcontrol(1, "solve"));
    for (int step = 0; step < 3; step++) {
        char name[] = "halo";
        control(1, name);
        barrier();
        control(-1, "halo");
        MPI_Pcontrol(1, step % 2 ? "stale" : "also stale");
        nap();
    }
    END(solve, MPI_Pcontrol(-1, "solve"));
    SHOW(solve);

    leave(0, "solve");
    MPI_Pcontrol(1);
    barrier();
#if defined(__x86_64__)
    leave(0, "at both ends");
    MPI_Pcontrol(1);
    barrier();
    leave(0, "at both ends");
    MPI_Pcontrol(-1);
#else
    barrier();
#endif
    MPI_Finalize();
    return 0;
}
