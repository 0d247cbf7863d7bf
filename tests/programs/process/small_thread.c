/* Calls exit(), and so has the report written, on the smallest stack that a thread can have. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

static void *quit(void *unused)
{
    (void)unused;
    exit(3);
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_create(&thread, &attributes, quit, NULL);
    return pthread_join(thread, NULL);
}
