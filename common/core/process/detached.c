#include "common/core/process/detached.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 32768, CLOSE_RANGE = 436 };

/* The children run in this process's memory, and on its thread-local variables. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

/* glibc's other name for clone(), which a sanitizer would take for a fork. */
int libc_clone(int (*routine)(void *), void *stack, int flags, void *argument) __asm__("__clone");

struct start {
    char *const *words, *const *variables;
    int input;
    int failure;
    alignas(16) char stacks[2][STACK_BYTES];
};

UNSANITIZED static int run_program(void *argument)
{
    struct start *start = argument;
    syscall(SYS_setsid);
    syscall(SYS_dup3, start->input, STDIN_FILENO, 0);
    syscall(SYS_fcntl, STDIN_FILENO, F_SETFD, 0);
    /* From Linux 5.9. A launcher waits for all that hold its ranks' output open. */
    syscall(CLOSE_RANGE, STDOUT_FILENO, UINT_MAX, 0);
    syscall(SYS_execve, start->words[0], start->words, start->variables);
    start->failure = errno;
    return 1;
}

/* An exec would bring SIGCHLD back, so the program is a grandchild, and an orphan at once. */
UNSANITIZED static int run_child(void *argument)
{
    struct start *start = argument;
    if (libc_clone(run_program, start->stacks[1] + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
                   start) < 0)
        start->failure = errno;
    return 0;
}

bool detached_start(char *const words[], char *const variables[], int input)
{
    static struct start start;
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    errno = ENOTSUP;
    if (adopts_orphans || getpid() == 1)
        return false;
    start.words = words;
    start.variables = variables;
    start.input = input;
    start.failure = 0;
    int child =
        libc_clone(run_child, start.stacks[0] + STACK_BYTES, CLONE_VM | CLONE_VFORK, &start);
    if (child < 0)
        return false;
    syscall(SYS_wait4, child, NULL, __WCLONE, NULL);
    errno = start.failure;
    return !start.failure;
}
