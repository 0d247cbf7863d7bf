/* Says how many writers of snapshots its job has, and what it can notice of them. */
#include "../mpi/check.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>

static volatile sig_atomic_t signals;

static void count(int number)
{
    signals += number == SIGCHLD;
}

int main(int argc, char **argv)
{
    signal(SIGCHLD, count);
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD);
    glob_t pipes = {0};
    glob("../state/*.writer", 0, NULL, &pipes);
    printf("writers %zu, children %d, signals %d\n", pipes.gl_pathc,
           waitpid(-1, NULL, WNOHANG | __WALL) >= 0, (int)signals);
    globfree(&pipes);
    return MPI_Finalize();
}
