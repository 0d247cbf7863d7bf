/* Does to its standard error what the first argument names, before or after it starts MPI or
 * OpenMP, and writes 8 bytes to a file named data. Prints the numbers that two opens return. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef _OPENMP
#include <mpi.h>
#endif

enum { DESCRIPTORS = 1000 };

static int open_data(void)
{
    return open("data", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
}

/* Leaves a child that has let go of the job's pipes, and lives until a file named go appears. */
static void leave_daemon(void)
{
    if (fork() != 0)
        return;
    setsid();
    for (int number = 0; number < DESCRIPTORS / 2; number++)
        close(number);
    for (int turn = 0; turn < 15000 && access("go", F_OK) != 0; turn++)
        usleep(10000);
    _exit(0);
}

static int open_in_way(const char *way)
{
    if (strcmp(way, "freopen") == 0)
        return freopen("data", "a", stderr) ? fileno(stderr) : -1;
    if (strcmp(way, "dup2") == 0)
        return dup2(open_data(), STDERR_FILENO);
    if (strcmp(way, "close") == 0)
        close(STDERR_FILENO);
    if (strcmp(way, "daemon") == 0)
        leave_daemon();
    for (int number = 2; strcmp(way, "all") == 0 && number < DESCRIPTORS; number++) {
        close(number);
        open_data();
    }
    if (strcmp(way, "inherit") == 0) {
        open("data", O_WRONLY | O_CREAT | O_APPEND, 0644);
        open("data", O_WRONLY | O_APPEND);
        return open("data", O_WRONLY | O_APPEND);
    }
    return open_data();
}

static void start(void)
{
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
    usleep(1);
#else
    MPI_Init(NULL, NULL);
#endif
}

int main(int argc, char **argv)
{
    int before = argc > 2 && strcmp(argv[2], "before") == 0;
    if (!before)
        start();
    int data = open_in_way(argv[1]);
    if (before)
        start();
    dprintf(data, "1 2\n");
    if (strcmp(argv[1], "numbers") == 0)
        printf("%d %d\n", data, open_data());
#ifndef _OPENMP
    MPI_Finalize();
#endif
    dprintf(data, "3 4\n");
    return 0;
}
