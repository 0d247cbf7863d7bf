/* Known numbers of page faults and instructions, in the scene that the first argument names. */
#include "tests/programs/counters/pages.h"

#include <fcntl.h>
#include <mpiprof.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static void *work_briefly(void *unused)
{
    mpiprof_region_begin("brief");
    touch(1000);
    mpiprof_region_end("brief");
    return unused;
}

static void nest(const char *counter)
{
    touch(1000);
    mpiprof_region_begin("outer");
    touch(2000);
    for (int round = 0; round < 3; round++) {
        mpiprof_region_begin("inner");
        touch(1000);
        mpiprof_region_end("inner");
    }
    if (fork() == 0) {
        work_briefly(NULL);
        _exit(0);
    }
    wait(NULL);
    mpiprof_region_end("outer");
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_briefly, NULL);
        pthread_join(thread, NULL);
    }
    printf("%lld %lld\n", (long long)mpiprof_region_counter("inner", counter),
           (long long)mpiprof_region_counter("inner", "branches"));
    mpiprof_region_begin("left open");
    touch(4000);
}

static void stop_and_start(void)
{
    mpiprof_region_begin("all");
    touch(7000);
    mpiprof_reset();
    touch(2000);
    mpiprof_stop();
    touch(5000);
    mpiprof_start();
    touch(3000);
    mpiprof_region_end("all");
}

static void dump_midway(void)
{
    mpiprof_region_begin("all");
    touch(1000);
    mpiprof_dump();
    touch(1000);
    mpiprof_region_end("all");
}

/* Every descriptor below the usual limit becomes a pipe, whose bytes must all still be there
 * afterwards. */
static int reuse_descriptors(void)
{
    enum { MOST = 1024, BYTES = 100 };
    char bytes[BYTES + 1] = "";
    int ends[2];
    mpiprof_region_begin("closing");
    for (int descriptor = 3; descriptor < MOST; descriptor++)
        close(descriptor);
    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], bytes, BYTES) != BYTES)
        return 1;
    for (int descriptor = 4; descriptor < MOST; descriptor++)
        dup2(ends[0], descriptor);
    mpiprof_region_end("closing");
    return read(ends[0], bytes, sizeof bytes) != BYTES;
}

static void spin(void)
{
    for (long scale = 1; scale <= 2; scale++) {
        mpiprof_region_begin(scale == 1 ? "once" : "twice");
        for (volatile long step = 0; step < scale * 100000000; step++)
            continue;
        mpiprof_region_end(scale == 1 ? "once" : "twice");
    }
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    if (strcmp(scene, "nest") == 0)
        nest(argv[2]);
    if (strcmp(scene, "window") == 0)
        stop_and_start();
    if (strcmp(scene, "dump") == 0)
        dump_midway();
    if (strcmp(scene, "spin") == 0)
        spin();
    return strcmp(scene, "descriptors") == 0 ? reuse_descriptors() : 0;
}
