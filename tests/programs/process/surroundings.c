/* A rank that forks, changes folder and watches errno, and that does a known
 * amount of each thing that the kernel counts. */
#include "../mpi/check.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGES = 25600, NAPS = 50 };

static void fork_a_caller(void)
{
    int status;
    pid_t child = fork();
    for (int n = 0; n < 100; n++)
        /* expect 100 0 0 */
        MPI_Wtime();
    if (child == 0)
        exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void touch_pages(void)
{
    size_t bytes = (size_t)PAGES * 4096;
    char *memory = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += 4096)
        memory[at] = 1;
    munmap(memory, bytes);
}

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    double start_s = cpu_s();
    errno = EDOM;
    MPI_Comm_rank(WORLD, &rank);
    MPI_Sendrecv_replace(&rank, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(errno == EDOM);

    fork_a_caller();
    CHECK(mkdir("elsewhere", S_IRWXU) == 0 && chdir("elsewhere") == 0);
    touch_pages();
    for (int n = 0; n < NAPS; n++)
        usleep(4000);
    while (cpu_s() - start_s < 0.2) {
    }
    printf("%f\n", cpu_s() - start_s);
    return MPI_Finalize();
}
