/* Lets a program say between which bounds a region's time must lie, however busy the host is. */
#include <stdio.h>
#include <time.h>

static inline double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void nap(void)
{
    struct timespec time = {0, 20000000};
    nanosleep(&time, NULL);
}

struct bounds {
    double least_s, most_s;
};

#define BEGIN(bounds, call) ((bounds).most_s -= now_s(), (call), (bounds).least_s -= now_s())
#define END(bounds, call) ((bounds).least_s += now_s(), (call), (bounds).most_s += now_s())
#define SHOW(bounds) printf("bounds %s %f %f\n", #bounds, (bounds).least_s, (bounds).most_s)
