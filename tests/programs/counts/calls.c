/* Calls whose numbers are known on paper. Built with -finstrument-functions. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART static __attribute__((noinline))
#define UNCOUNTED static __attribute__((no_instrument_function))

static volatile long sink;

UNCOUNTED double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A busy machine stretches any sleep, so the program says how long each was. */
UNCOUNTED void sleep_as(const char *name, int ms)
{
    double start_s = now_s();
    usleep(ms * 1000);
    printf("%s %.9f\n", name, now_s() - start_s);
}

APART void leaf(void) /* @leaf */
{
    sink++;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
}

APART long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

APART void arcs(void)
{
    errno = EDOM;
    for (int turn = 0; turn < 1000; turn++)
        inlined();
    for (int turn = 0; turn < 7; turn++)
        leaf();
    sink = fibonacci(15);
    if (errno != EDOM)
        abort();
}

APART void inner(void)
{
    sleep_as("inner", 20);
}

APART void recurse(int depth)
{
    sleep_as("recurse", 10);
    if (depth > 1)
        recurse(depth - 1);
    inner();
}

APART void times(void)
{
    recurse(3);
}

APART void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

APART void deep(void)
{
    descend(50000);
}

APART void leave(void)
{
    sleep_as("leave", 30);
    exit(3);
}

APART void exits(void)
{
    leave();
}

static jmp_buf landing;

APART void jump(int depth)
{
    if (depth > 1)
        jump(depth - 1);
    if (depth == 1)
        longjmp(landing, 1);
}

APART void large_frame(void)
{
    volatile char room[4096];
    room[sink & 1] = 1;
}

APART void first_choice(void)
{
    longjmp(landing, 1);
}

APART void second_choice(void)
{
    sink++;
}

APART void jumps(void)
{
    static void (*volatile const choices[])(void) = {first_choice, second_choice};
    for (volatile int turn = 0; turn < 100; turn++) {
        if (!setjmp(landing))
            jump(3);
        large_frame();
        if (!setjmp(landing))
            jump(1);
        leaf();
    }
    for (volatile int turn = 0; turn < 100; turn++)
        if (!setjmp(landing))
            choices[turn % 2]();
    sleep_as("jumps", 30);
}

APART void quit_thread(void)
{
    pthread_exit(NULL);
}

APART void *worker(void *quits)
{
    for (int turn = 0; turn < 1000; turn++)
        leaf();
    if (quits)
        quit_thread();
    return NULL;
}

APART void threads(void)
{
    for (int round = 0; round < 50; round++) {
        pthread_t ids[4];
        for (long index = 0; index < 4; index++)
            pthread_create(&ids[index], NULL, worker, (void *)(index % 2));
        for (int index = 0; index < 4; index++)
            pthread_join(ids[index], NULL);
    }
}

APART void forks(void)
{
    leaf();
    fflush(stdout);
    if (fork() == 0) {
        arcs();
        exit(0);
    }
    wait(NULL);
    leaf();
}

static volatile int handled;

APART void handler(int number)
{
    (void)number;
    handled++;
}

APART void signals(void)
{
    long leaves = 0;
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; handled < 200; leaves++)
        leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("leaf %ld\nhandler %d\n", leaves, handled);
}

#define CASE(function)                                                                             \
    if (argc > 1 && strcmp(argv[1], #function) == 0)                                               \
    function()

int main(int argc, char **argv)
{
    CASE(arcs);
    CASE(times);
    CASE(deep);
    CASE(exits);
    CASE(jumps);
    CASE(threads);
    CASE(forks);
    CASE(signals);
    return 0;
}
