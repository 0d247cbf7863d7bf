/* Works for 3.5 s of CPU time with the profile running, and stops it after every 50 ms. */
#include <mpiprof.h>
#include <time.h>

enum { STRETCHES = 70 };

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void work(double seconds)
{
    for (double end_s = cpu_s() + seconds; cpu_s() < end_s;)
        for (volatile int step = 0; step < 100000; step++)
            continue;
}

int main(void)
{
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        work(0.05);
        mpiprof_stop();
        work(0.005);
        mpiprof_start();
    }
    return 0;
}
