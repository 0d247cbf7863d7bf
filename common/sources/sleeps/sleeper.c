#include "common/sources/sleeps/sleeper.h"

#include "common/base/text.h"
#include "common/core/kernel/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum { NO_SYSTEM_CALL = -1, MOST_NUMBERS = 8 };

/* The file has "running", or the call's number, its six arguments if there is one, and the stack
 * pointer and program counter. */
enum sleeper_state sleeper_read(pid_t thread, struct sleeper *sleeper)
{
    char path[64] = "", text[256] = "", *rest;
    text_append(path, sizeof path, "/proc/self/task/%d/syscall", (int)thread);
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? -1 : syscall(SYS_read, file, text, sizeof text - 1);
    bool is_refused = length < 0 && (errno == EACCES || errno == EPERM);
    if (file >= 0)
        syscall(SYS_close, file);
    long system_call = strtol(text, &rest, 10);
    uint64_t numbers[MOST_NUMBERS];
    size_t count = 0;
    while (count < MOST_NUMBERS && *rest == ' ')
        numbers[count++] = strtoull(rest, &rest, 16);
    if (count < 2 || !numbers[count - 1])
        return is_refused ? SLEEPER_HIDDEN : SLEEPER_AWAKE;
    *sleeper = (struct sleeper){system_call, numbers[0], numbers[1], numbers[count - 2],
                                numbers[count - 1]};
    return SLEEPER_ASLEEP;
}

bool sleepers_are_shown(void)
{
    /* A thread that reads its own file is shown in that read. */
    return sleeper_read(this_thread_id(), &(struct sleeper){0}) == SLEEPER_ASLEEP;
}

/* By the link alone, since a stat() of the file itself could wait for its server. */
static enum sleep_reason reason_of_descriptor(uint64_t descriptor)
{
    char path[64] = "", target[16] = "";
    text_append(path, sizeof path, "/proc/self/fd/%d", (int)descriptor);
    syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return target[0] != '/' || text_starts_with_any(target, "/dev/pts/ /dev/tty") ? REASON_PIPE
                                                                                  : REASON_FILE;
}

/* aarch64 has only the newer form of some calls. */
static long newer_form_of(long system_call)
{
#if defined(__x86_64__)
    static const long forms[][2] = {
        {SYS_poll, SYS_ppoll},  {SYS_select, SYS_pselect6}, {SYS_epoll_wait, SYS_epoll_pwait},
        {SYS_vfork, SYS_clone}, {SYS_open, SYS_openat},     {SYS_pause, SYS_rt_sigsuspend}};
    for (size_t index = 0; index < COUNT_OF(forms); index++)
        if (forms[index][0] == system_call)
            return forms[index][1];
#endif
    return system_call;
}

enum sleep_reason sleeper_reason(const struct sleeper *sleeper)
{
    /* These have one number on every machine, and older headers lack them. */
    enum { CLONE3 = 435, EPOLL_PWAIT2 = 441, FUTEX_WAITV = 449 };
    switch (newer_form_of(sleeper->system_call)) {
    case NO_SYSTEM_CALL:
        return REASON_PAGE_FAULT;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return REASON_SLEEP;
    case SYS_pselect6:
        return (int)sleeper->first_argument ? REASON_PIPE : REASON_SLEEP;
    case SYS_ppoll:
        return sleeper->second_argument ? REASON_PIPE : REASON_SLEEP;
    case SYS_futex:
    case FUTEX_WAITV:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_flock:
    case SYS_fcntl:
        return REASON_LOCK;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_clone:
    case CLONE3:
        return REASON_CHILD;
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return REASON_SIGNAL;
    case SYS_epoll_pwait:
    case EPOLL_PWAIT2:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_splice:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
        return REASON_PIPE;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
        return reason_of_descriptor(sleeper->first_argument);
    case SYS_openat:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_msync:
    case SYS_io_getevents:
    case SYS_ioctl:
        return REASON_FILE;
    default:
        return REASON_OTHER;
    }
}
