/* Sleeps once it has had a second thread, on a kernel that refuses the system calls that are named.
 * It hangs if a pipe stays open. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void refuse(unsigned number)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) != 0)
        abort();
}

static void *nothing(void *unused)
{
    return unused;
}

int main(int count, char **words)
{
    enum { CLOSE_RANGE = 436 };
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
    close(ends[1]);
    return (int)read(ends[0], &(char){0}, 1);
}
