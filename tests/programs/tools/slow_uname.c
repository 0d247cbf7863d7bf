/* Makes the profiler's start sleep, as the kernel's first perf event does. */
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int uname(struct utsname *name)
{
    static int has_slept;
    if (!has_slept++)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 500000000}, NULL);
    return (int)syscall(SYS_uname, name);
}
