/* Sleeps while it has one thread, and says how many the kernel counts. With OpenMP, a worker then
 * sleeps in a region. */
#include "tests/programs/sleeps/timed.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>

#ifdef _OPENMP
#include <omp.h>

static OWN_FRAME void nap_in_team(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        TIMED(usleep(200000)); // @worker
        print_blocked();
    }
}
#endif

static OWN_FRAME void write_and_sync(void)
{
    static char block[1 << 16];
    int file = open("data", O_WRONLY | O_CREAT, 0600);
    for (double end = cpu_seconds() + 0.1; cpu_seconds() < end;)
        if (pwrite(file, block, sizeof block, 0) < 0) // @write
            abort();
    close(file);
}

int main(void)
{
    struct stat tasks;
    TIMED(usleep(100000)); // @sleep
    pid_t child = fork();
    if (child == 0)
        _exit(usleep(100000));
    TIMED(waitpid(child, NULL, 0)); // @child
    if (waitpid(child, NULL, 0) != -1 || errno != ECHILD || stat("/proc/self/task", &tasks) != 0)
        abort();
    /* The kernel's own call passes every wrapper. */
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000000}, NULL);
    write_and_sync();
    printf("threads %d\n", (int)tasks.st_nlink - 2);
    print_blocked();
#ifdef _OPENMP
    nap_in_team();
#endif
    return 0;
}
