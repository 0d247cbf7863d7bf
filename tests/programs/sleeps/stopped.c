/* Naps in a loop, while a child stops it and lets it go on. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void *nothing(void *unused)
{
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, nothing, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        usleep(100000);
        kill(parent, SIGSTOP);
        usleep(800000);
        _exit(kill(parent, SIGCONT));
    }
    while (waitpid(child, NULL, WNOHANG) == 0)
        usleep(1000); // @nap
    return 0;
}
