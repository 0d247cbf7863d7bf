/* Call stacks that are known on paper. The argument names a case. */
#include "tests/programs/sampling/burn.h"

#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

OWN_FRAME static void leaf(double seconds){
    BURN(seconds) // @leaf
}

OWN_FRAME static void with_large_frame(double seconds)
{
    volatile char array[1 << 21];
    array[0] = 0;
    leaf(seconds);
    (void)array[0];
}

/* Over-alignment with alloca makes the compiler describe the frame by an expression. */
OWN_FRAME static void realigned(double seconds, size_t bytes)
{
    _Alignas(256) volatile char aligned[256];
    volatile char *more = alloca(bytes);
    aligned[0] = more[0] = 0;
    leaf(seconds);
    (void)aligned[0];
}

OWN_FRAME static void recurse(int depth) // NOLINT(misc-no-recursion)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        leaf(0.1);
    STAY_ON_STACK();
}

static unsigned next_random(unsigned random)
{
    return random * 1664525 + 1013904223;
}

/* Calls itself from one of two lines, at random. */
OWN_FRAME static void branch(int depth, unsigned random) // NOLINT(misc-no-recursion)
{
    if (depth == 0) {
        leaf(1e-5);
        STAY_ON_STACK();
    } else if (random >> 31) {
        branch(depth - 1, next_random(random));
        __asm__ volatile("nop");
    } else {
        branch(depth - 1, next_random(random));
        __asm__ volatile("nop; nop");
    }
}

/* 128 levels that each choose among two lines, with no recursion. */
#define LEVEL(name, next)                                                                          \
    OWN_FRAME static void name(unsigned random)                                                    \
    {                                                                                              \
        if (random >> 31) {                                                                        \
            next(next_random(random));                                                             \
            __asm__ volatile("nop");                                                               \
        } else {                                                                                   \
            next(next_random(random));                                                             \
            __asm__ volatile("nop; nop");                                                          \
        }                                                                                          \
    }
#define LEVELS_4(name, next)                                                                       \
    LEVEL(name##a, next) LEVEL(name##b, name##a) LEVEL(name##c, name##b) LEVEL(name, name##c)
#define LEVELS_16(name, next)                                                                      \
    LEVELS_4(name##e, next)                                                                        \
    LEVELS_4(name##f, name##e) LEVELS_4(name##g, name##f) LEVELS_4(name, name##g)
#define LEVELS_64(name, next)                                                                      \
    LEVELS_16(name##i, next)                                                                       \
    LEVELS_16(name##j, name##i) LEVELS_16(name##k, name##j) LEVELS_16(name, name##k)
#define LAST_LEVEL(random) leaf(1e-5)
LEVELS_64(lower, LAST_LEVEL)
LEVELS_64(upper, lower)

OWN_FRAME static void take_new_paths(int recurses)
{
    unsigned random = 1;
    for (double end = cpu_seconds() + (recurses ? 0.3 : 0.8); cpu_seconds() < end;
         random += 0x9e3779b9)
        recurses ? branch(100, random) : upper(random);
    STAY_ON_STACK();
}

OWN_FRAME static void on_signal(int number)
{
    (void)number;
    leaf(0.1); // NOLINT(bugprone-signal-handler)
    STAY_ON_STACK();
}

OWN_FRAME static void signal_self(void)
{
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    STAY_ON_STACK();
}

OWN_FRAME static void solve(double worker_seconds)
{
#pragma omp parallel num_threads(2) // @region
    {
        leaf(omp_get_thread_num() == 1 ? worker_seconds : 0);
        STAY_ON_STACK();
    }
    STAY_ON_STACK();
}

OWN_FRAME static void early(void)
{
    solve(0.3);
    STAY_ON_STACK();
}

OWN_FRAME static void late(void)
{
    solve(0.1);
    STAY_ON_STACK();
}

OWN_FRAME static void copy_memory(void)
{
    static char from[1 << 20], to[1 << 20];
    for (double end = cpu_seconds() + 0.2; cpu_seconds() < end;) {
        for (volatile size_t bytes = sizeof to; bytes > sizeof to - 16; bytes--)
            memcpy(to, from, bytes); // @copy
        __asm__ volatile("" ::"r"(to), "r"(from) : "memory");
    }
}

OWN_FRAME static void touch_pages(void)
{
    enum { PAGES = 20000, PAGE_BYTES = 4096 };
    size_t bytes = (size_t)PAGES * PAGE_BYTES;
    volatile char *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
        pages[at] = 1; // @touch
}

/* Each body ends in a jump to libc. */
static void clear_in_regions(void)
{
    static char block[1 << 22];
    for (double end = cpu_seconds() + 0.3; cpu_seconds() < end;) {
#pragma omp parallel num_threads(1)
        memset(block, omp_get_thread_num(), sizeof block);
        __asm__ volatile("" ::"r"(block) : "memory");
    }
}

/* The runtime allocates each task. A team of one runs them when it waits. */
static void create_tasks(void)
{
    for (double end = cpu_seconds() + 0.6; cpu_seconds() < end;) {
#pragma omp parallel num_threads(1)
        for (int task = 0; task < 10000; task++) {
#pragma omp task firstprivate(task)
            __asm__ volatile("" ::"r"(task));
            if (task % 50 == 0) {
#pragma omp taskwait
            }
        }
    }
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    /* Starts the profiler where only a library was loaded. */
#pragma omp parallel num_threads(1)
    STAY_ON_STACK();

    if (strcmp(name, "frames") == 0) {
        with_large_frame(0.2);
        realigned(0.1, strlen(argv[0]));
        recurse(20);
        signal_self();
    } else if (strcmp(name, "long") == 0) {
        with_large_frame(2);
        realigned(1.5, strlen(argv[0]));
    } else if (strcmp(name, "deep") == 0) {
        recurse(5000);
    } else if (strcmp(name, "branches") == 0 || strcmp(name, "paths") == 0) {
        take_new_paths(name[0] == 'b');
    } else if (strcmp(name, "regions") == 0) {
        early();
        late();
    } else if (strcmp(name, "library") == 0) {
        copy_memory();
    } else if (strcmp(name, "jumps") == 0) {
        clear_in_regions();
    } else if (strcmp(name, "tasks") == 0) {
        create_tasks();
    } else if (strcmp(name, "clock") == 0) {
        for (double end = omp_get_wtime() + 0.3; omp_get_wtime() < end;)
            STAY_ON_STACK();
    } else if (strcmp(name, "pages") == 0) {
        touch_pages();
    } else {
        leaf(0.2);
    }
    STAY_ON_STACK();
    return 0;
}
