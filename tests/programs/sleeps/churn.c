/* Threads nap inside a library and unload it, and exit with their stacks unmapped, while the main
 * thread forks children that use the loader. It then leaves by pthread_exit(). */
#include <dlfcn.h>
#include <mpiprof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LIBRARY
int nap(void);

int nap(void)
{
    return usleep(200) + 1; // @library
}
#else
enum { STACK_BYTES = 1 << 20, ROUNDS = 300 };

static void *nap_in_library(void *path)
{
    mpiprof_region_begin("library");
    void *library = dlopen(path, RTLD_NOW);
    if (!library || ((int (*)(void))dlsym(library, "nap"))() != 1)
        abort();
    dlclose(library);
    mpiprof_region_end("library");
    return NULL;
}

static void say_goodbye(void)
{
    puts("done");
}

int main(int count, char **words)
{
    atexit(say_goodbye);
    for (int round = 0; round < ROUNDS && count > 1; round++) {
        pthread_t thread;
        pthread_attr_t attributes;
        void *stack =
            mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stack, STACK_BYTES);
        pthread_create(&thread, &attributes, nap_in_library, words[1]);
        pthread_join(thread, NULL);
        munmap(stack, STACK_BYTES);
        int status = 0;
        pid_t child = round % 4 ? -1 : fork();
        if (child == 0)
            _exit(!dlopen(words[1], RTLD_NOW));
        if (child > 0 && (waitpid(child, &status, 0) != child || status != 0))
            abort();
    }
    pthread_exit(NULL);
}
#endif
