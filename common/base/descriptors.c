#include "common/base/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's table reaches to the highest number in use, and every fork copies it. */
enum { USUAL_LIMIT = 1024 };

int descriptor_copy_high(int descriptor)
{
    struct rlimit limit = {.rlim_cur = USUAL_LIMIT};
    getrlimit(RLIMIT_NOFILE, &limit);
    uint64_t lowest = min_u64(limit.rlim_cur, USUAL_LIMIT) / 8 * 7;
    return fcntl(descriptor, F_DUPFD_CLOEXEC, (int)max_u64(lowest, STDERR_FILENO + 1));
}

int descriptor_move_high(int descriptor)
{
    int program_errno = errno;
    int copy = descriptor < 0 ? -1 : descriptor_copy_high(descriptor);
    if (copy >= 0)
        syscall(SYS_close, descriptor); /* close() may wait for a cancellation that is under way */
    errno = program_errno;
    return copy < 0 ? descriptor : copy;
}
