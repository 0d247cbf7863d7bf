/* OpenMP constructs, named regions and file I/O, with a fork, and a program's closing of every
 * descriptor in the middle. */
#include <fcntl.h>
#include <mpiprof.h>
#include <omp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile int sum;

__attribute__((noinline)) static void compute(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        for (int step = 0; step < 100000; step++)
            sum += step;
}

static void write_bytes(const char *path, int count)
{
    FILE *file = fopen(path, "w");
    for (int index = 0; index < count; index++)
        fwrite("abc", 1, 3, file); /* @fwrite */
    fclose(file);
}

/* Deeper than the events whose sites a thread keeps. */
static void descend(int depth)
{
    if (depth == 0)
        return;
#pragma omp task if (0)
    descend(depth - 1);
}

static void run_team(void)
{
#pragma omp parallel num_threads(2) /* @parallel */
    {
        for (int turn = 0; turn < 300; turn++) {
#pragma omp critical
            sum++;
        }
#pragma omp barrier
#pragma omp single
        descend(300);
    }
}

int main(void)
{
    mpiprof_region_begin("outer");
    write_bytes("first", 3000);
    for (int descriptor = 3; descriptor < 1100; descriptor++)
        close(descriptor);
    int own = open("own", O_WRONLY | O_CREAT, 0600);
    for (int descriptor = own + 1; descriptor < 1024; descriptor++)
        dup2(own, descriptor);
    close(own + 1), close(own + 2), close(own + 3), close(own + 4), close(own + 5);
    if (fork() == 0) {
        write_bytes("child", 3000);
        _exit(0);
    }
    wait(NULL);
    write_bytes("second", 3000);
    for (int descriptor = own; descriptor < 900; descriptor++)
        close(descriptor);
    for (int step = 0; step < 3; step++) {
        mpiprof_region_begin("step");
        run_team();
        mpiprof_region_end("step");
    }
    compute();
    mpiprof_region_end("outer");
}
