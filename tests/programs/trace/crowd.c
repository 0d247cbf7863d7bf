/* crowd COUNT: that many threads are alive at once, and write in turn. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t has_written;
static int file;

static void *write_and_stay(void *unused)
{
    if (pwrite(file, "a", 1, 0) != 1 || pwrite(file, "b", 1, 0) != 1)
        abort();
    sem_post(&has_written);
    for (;;)
        pause();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    sem_init(&has_written, 0, 0);
    file = open("shared", O_WRONLY | O_CREAT, 0600);
    for (int count = argc > 1 ? atoi(argv[1]) : 0; count > 0; count--) {
        if (pthread_create(&(pthread_t){0}, &small, write_and_stay, NULL) != 0)
            return EXIT_FAILURE;
        while (sem_wait(&has_written) != 0)
            ;
    }
}
