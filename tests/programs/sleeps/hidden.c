/* Sleeps once it has had a second thread, on a kernel that refuses the system calls that are named.
 * It hangs if a pipe stays open. */
#include "tests/programs/sleeps/refuse.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static void *nothing(void *unused)
{
    return unused;
}

int main(int count, char **words)
{
    for (int index = 1; index < count; index++)
        if (strcmp(words[index], "close_range") == 0)
            refuse(CLOSE_RANGE);
        else if (strcmp(words[index], "unshare") == 0)
            refuse(SYS_unshare);
        else if (strcmp(words[index], "process_vm_readv") == 0)
            refuse(SYS_process_vm_readv);
    int ends[2];
    pthread_t thread;
    if (pipe(ends) != 0 || pthread_create(&thread, NULL, nothing, NULL) != 0)
        return 1;
    pthread_join(thread, NULL);
    usleep(200000); // @sleep
    /* Only a process with one thread may do this. */
    if (count == 1 && unshare(CLONE_THREAD) != 0)
        return 1;
    close(ends[1]);
    return (int)read(ends[0], &(char){0}, 1);
}
