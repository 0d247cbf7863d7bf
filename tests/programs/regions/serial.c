/* Named regions with neither MPI nor OpenMP. The argument names the case. */
#include "tests/programs/sampling/burn.h"

#include <errno.h>
#include <mpiprof.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static OWN_FRAME void in_outer(void)
{
    BURN(0.05);
}

static OWN_FRAME void in_inner(void)
{
    BURN(0.02);
}

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int nested(void)
{
    errno = EDOM;
    mpiprof_region_begin("outer");
    int kept_errno = errno == EDOM;
    double start = wall_seconds();
    in_outer();
    for (int step = 0; step < 5; step++) {
        mpiprof_region_begin(" inner\t");
        in_inner();
        mpiprof_region_end("inner");
    }
    double own = wall_seconds() - start, while_open = mpiprof_region_seconds("outer");
    mpiprof_region_end("outer");
    mpiprof_region_begin("inner");
    mpiprof_region_end("inner");
    printf("%.9f %.9f %.9f %ld %ld %ld\n", own, while_open, mpiprof_region_seconds("outer"),
           (long)mpiprof_region_calls("inner"), (long)mpiprof_region_calls("never"),
           (long)mpiprof_region_counter("outer", "cycles"));
    return !kept_errno;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void recurse(int depth)
{
    const char *name = depth % 2 ? "odd" : "even";
    mpiprof_region_begin(name);
    if (depth)
        recurse(depth - 1);
    else
        usleep(50000);
    mpiprof_region_end(name);
}

static void *leave_open(void *unused)
{
    mpiprof_region_begin("worker");
    usleep(10000);
    return unused;
}

static void threads(void)
{
    mpiprof_region_begin("main");
    for (int index = 0; index < 3; index++) {
        pthread_t thread;
        pthread_create(&thread, NULL, leave_open, NULL);
        pthread_join(thread, NULL);
        usleep(100000);
    }
    if (fork() == 0) {
        mpiprof_region_begin("child");
        _exit(0);
    }
    wait(NULL);
}

static void many(int nest)
{
    char name[16];
    for (int index = 0; index < 5000; index++) {
        snprintf(name, sizeof name, "%d", index);
        mpiprof_region_begin(name);
        if (!nest)
            mpiprof_region_end(name);
    }
    for (int index = 4999; nest && index >= 0; index--) {
        snprintf(name, sizeof name, "%d", index);
        mpiprof_region_end(name);
    }
}

/* "+a" begins a, and "-a" ends it. */
static void follow(char **steps)
{
    for (; *steps; steps++)
        if (**steps == '+')
            mpiprof_region_begin(*steps + 1);
        else
            mpiprof_region_end(*steps + 1);
}

int main(int count, char **arguments)
{
    const char *name = count > 1 ? arguments[1] : "nested";
    if (strcmp(name, "nested") == 0)
        return nested();
    if (strcmp(name, "recursion") == 0)
        recurse(999);
    else if (strcmp(name, "threads") == 0)
        threads();
    else if (strcmp(name, "wide") == 0 || strcmp(name, "deep") == 0)
        many(name[0] == 'd');
    else
        follow(arguments + 1);
    return 0;
}
