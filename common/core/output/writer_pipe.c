#include "common/core/output/writer_pipe.h"

#include "common/base/descriptors.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_WAIT_NS = 2 * NS_PER_S, PAUSE_NS = 2000000 };

/* The state folder may be shared, and so the name includes the host. */
bool writer_pipe_path(const struct destination *destination, const char *state_path,
                      char path[PATH_MAX])
{
    uint64_t host = hash_bytes(destination->host, strlen(destination->host));
    path[0] = '\0';
    return state_path[0] && text_append(path, PATH_MAX, "%.*s%016" PRIx64 WRITER_PIPE_ENDING,
                                        (int)(text_base_name(state_path) - state_path), state_path,
                                        hash_add(destination_job_key(destination), host));
}

static int open_own_pipe(const char *path, int access)
{
    int pipe = descriptor_move_high(open(path, access | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
    struct stat status;
    if (pipe < 0 ||
        (fstat(pipe, &status) == 0 && S_ISFIFO(status.st_mode) && status.st_uid == geteuid()))
        return pipe;
    close(pipe);
    return -1;
}

int writer_pipe_claim(const char *path)
{
    mkfifo(path, S_IRUSR | S_IWUSR);
    int pipe = open_own_pipe(path, O_RDWR);
    if (pipe < 0 || flock(pipe, LOCK_EX | LOCK_NB) == 0)
        return pipe;
    close(pipe);
    return -1;
}

/* The poll ends early only when the writer has gone. */
static void await_writer(int pipe)
{
    uint64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;
    for (int unread; ioctl(pipe, FIONREAD, &unread) == 0 && unread > 0 &&
                     clock_read_ns(CLOCK_MONOTONIC) < deadline_ns;)
        if (syscall(SYS_ppoll, &(struct pollfd){.fd = pipe}, 1,
                    &(struct timespec){.tv_nsec = PAUSE_NS}, NULL, 0) > 0)
            return;
}

bool writer_pipe_send(const char *path, enum writer_news news, uint64_t monotonic_ns)
{
    int pipe = open_own_pipe(path, O_WRONLY);
    if (pipe < 0)
        return false;
    struct writer_message message = {news, monotonic_ns};
    if (write(pipe, &message, sizeof message) == sizeof message && news != NEWS_RUN_BEGAN)
        await_writer(pipe);
    close(pipe);
    return true;
}

void writer_pipe_remove_if_unread(const char *path)
{
    errno = 0;
    int pipe = open_own_pipe(path, O_WRONLY);
    if (pipe >= 0)
        close(pipe);
    else if (errno == ENXIO)
        unlink(path);
}
