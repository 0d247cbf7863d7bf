/* A loop of two halves that is paced by the clock. The arguments are its period in microseconds,
 * and what the second half does: compute, call the kernel, fault on pages, or sleep. Prints the CPU
 * time of each half. */
#include "tests/programs/sampling/burn.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NS_PER_S = 1000000000, BUFFER_BYTES = 1 << 18 };

static long period_ns;
static const char *kind;

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

#define COMPUTE_UNTIL(end_ns)                                                                      \
    while (now_ns() < (end_ns))                                                                    \
        for (volatile int step = 0; step < 10000; step = step + 1) {                               \
        }

OWN_FRAME void first_half(long end_ns){COMPUTE_UNTIL(end_ns)}

OWN_FRAME void second_half(long end_ns)
{
    static char buffer[BUFFER_BYTES];
    static int zeros;
    if (strcmp(kind, "compute") == 0) {
        COMPUTE_UNTIL(end_ns)
    } else if (strcmp(kind, "sleep") == 0) {
        struct timespec end = {end_ns / NS_PER_S, end_ns % NS_PER_S};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    } else if (strcmp(kind, "call") == 0) {
        zeros = zeros ? zeros : open("/dev/zero", O_RDONLY);
        while (now_ns() < end_ns && read(zeros, buffer, sizeof buffer) > 0)
            continue;
    } else {
        while (now_ns() < end_ns) {
            volatile char *pages = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            for (int at = 0; at < BUFFER_BYTES; at += 4096)
                pages[at] = 1;
            munmap((void *)pages, BUFFER_BYTES);
        }
    }
    STAY_ON_STACK();
}

static void *loop(void *unused)
{
    double first_s = 0, second_s = 0;
    while (first_s + second_s < 1) {
        /* Ticks come at whole multiples of their period, and so in the middle of a second half. */
        long start_ns = (now_ns() - period_ns / 4) / period_ns * period_ns + period_ns / 4;
        double before_s = cpu_seconds();
        first_half(start_ns + period_ns / 2);
        double between_s = cpu_seconds();
        second_half(start_ns + period_ns);
        first_s += between_s - before_s;
        second_s += cpu_seconds() - between_s;
    }
    printf("first_half %f\nsecond_half %f\n", first_s, second_s);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    period_ns = 1000 * strtol(argv[1], NULL, 10);
    kind = argv[2];
    pthread_t thread;
    return pthread_create(&thread, NULL, loop, NULL) || pthread_join(thread, NULL);
}
