/* Forks while another thread looks a symbol up. Each child looks one up too. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 50, PATIENCE_S = 20 };

static void *look_up_for_ever(void *library)
{
    while (dlsym(library, "cos"))
        ;
    return NULL;
}

int main(void)
{
    void *library = dlopen("libm.so.6", RTLD_LAZY);
    pthread_t thread;
    if (!dlsym(library, "sin") || pthread_create(&thread, NULL, look_up_for_ever, library) != 0)
        return 2;
    int status = 0;
    for (int child = 0; child < CHILDREN && status == 0; child++) {
        if (fork() == 0) {
            alarm(PATIENCE_S);
            _exit(!dlsym(library, "sin"));
        }
        wait(&status);
    }
    return status != 0;
}
