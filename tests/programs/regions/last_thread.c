/* Ends its main thread early, and has an exit handler that needs an ordinary thread to run on. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Together with the libraries' own, these nearly fill a stack of 1 MiB. */
_Thread_local volatile char locals[1042000];

static void say_goodbye(void)
{
    volatile char deep[3 << 20];
    for (size_t index = sizeof deep; index > 0; index -= 1024)
        deep[index - 1] = locals[0];
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    puts(sigismember(&blocked, SIGTERM) ? "signals are blocked" : "goodbye");
}

int main(void)
{
    atexit(say_goodbye);
#pragma omp parallel num_threads(1)
    locals[0] = 1;
    if (fork() > 0)
        wait(NULL);
    pthread_exit(NULL);
}
