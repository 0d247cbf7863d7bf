#include "common/core/kernel/scheduler.h"

#include "common/base/clock.h"
#include "common/base/descriptor_turns.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int64_t scheduler_cpu_ns(clockid_t cpu_clock)
{
    struct timespec cpu;
    return syscall(SYS_clock_gettime, cpu_clock, &cpu) == 0 ? (int64_t)clock_timespec_ns(cpu)
                                                            : UNKNOWN;
}

/* snprintf() is not safe in a signal handler, and needs much stack. */
static long open_task_file(pid_t thread, const char *name)
{
    char digits[12] = "", path[48], *first = digits + sizeof digits - 1;
    for (pid_t rest = thread; rest > 0; rest /= 10)
        *--first = (char)('0' + rest % 10);
    stpcpy(stpcpy(stpcpy(path, "/proc/self/task/"), first), name);
    return syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

int64_t scheduler_read_queued_ns(int descriptor)
{
    char text[64] = "", *rest;
    syscall(SYS_pread64, descriptor, text, sizeof text - 1, 0L);
    /* The time on a CPU, in the queue, and the number of turns. All are 0 if they are not kept. */
    bool has_run = strtoll(text, &rest, 10) > 0;
    int64_t queued_ns = strtoll(rest, &rest, 10);
    return has_run || strtoll(rest, NULL, 10) > 0 ? queued_ns : UNKNOWN;
}

int64_t scheduler_queued_ns(pid_t thread)
{
    DESCRIPTOR_TURN(wait);
    long file = open_task_file(thread, "/schedstat");
    if (file < 0)
        return UNKNOWN;
    int64_t queued_ns = scheduler_read_queued_ns((int)file);
    syscall(SYS_close, file);
    return queued_ns;
}

static void note_status_line(const char *line, struct sleeps *sleeps)
{
    static const char state[] = "State:\t", count[] = "voluntary_ctxt_switches:";
    if (strncmp(line, state, sizeof state - 1) == 0)
        sleeps->is_asleep = line[sizeof state - 1] != 'R';
    if (strncmp(line, count, sizeof count - 1) == 0)
        sleeps->count = strtoll(line + sizeof count - 1, NULL, 10);
}

struct sleeps scheduler_sleeps(pid_t thread)
{
    struct sleeps sleeps = {UNKNOWN, false};
    DESCRIPTOR_TURN(wait);
    long file = open_task_file(thread, "/status");
    if (file < 0)
        return sleeps;
    /* The masks and groups make the file any length, so only the start of each line is kept. */
    char text[1024], line[48] = "";
    size_t length = 0;
    for (long got; (got = syscall(SYS_read, file, text, sizeof text)) > 0;)
        for (long index = 0; index < got; index++)
            if (text[index] == '\n') {
                line[length] = '\0';
                note_status_line(line, &sleeps);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = text[index];
            }
    syscall(SYS_close, file);
    return sleeps;
}

struct sleeps scheduler_own_sleeps(void)
{
    struct rusage usage;
    return (struct sleeps){getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : UNKNOWN, false};
}

void scheduler_pause(long ns)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
}

void scheduler_pause_while(const _Atomic bool *flag)
{
    enum { PAUSE_NS = 100000, MOST_PAUSES = 10000 };
    for (int pause = 0; *flag && pause < MOST_PAUSES; pause++)
        scheduler_pause(PAUSE_NS);
}
