/* Sleeps before a reset, during a stop, and as often as its argument says while it is profiled. */
#include <mpiprof.h>
#include <stdlib.h>
#include <unistd.h>

static void nap(long count)
{
    for (long turn = 0; turn < count; turn++)
        usleep(10000); // @nap
}

int main(int count, char **arguments)
{
    mpiprof_start();
    usleep(1000);
    nap(40);
    mpiprof_reset();
    nap(3);
    mpiprof_stop();
    usleep(1000);
    nap(40);
    mpiprof_start();
    nap(strtol(arguments[count - 1], NULL, 10) - 3);
    return 0;
}
