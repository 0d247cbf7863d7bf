#include "common/sources/samples/kernel_support.h"

#include "common/base/descriptor_turns.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

/* From these versions on, no configuration that has CPU timers lacks the option below. */
#if defined(__x86_64__)
enum { FIRST_SAFE_MAJOR = 5, FIRST_SAFE_MINOR = 10 };
#else
enum { FIRST_SAFE_MAJOR = 5, FIRST_SAFE_MINOR = 16 };
#endif
#define SAFE_OPTION "CONFIG_POSIX_CPU_TIMERS_TASK_WORK=y"

static bool has_tried_filter;

static bool configuration_is_safe(const char *before, const char *release, const char *after)
{
    char path[PATH_MAX] = "", line[256];
    text_append(path, sizeof path, "%s%s%s", before, release, after);
    DESCRIPTOR_TURN(wait);
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = text_starts_with(line, SAFE_OPTION);
    if (file)
        fclose(file);
    return found;
}

bool kernel_timers_spare_system_calls(void)
{
    struct utsname system;
    char *after_major;
    uname(&system);
    long major = strtol(system.release, &after_major, 10);
    long minor = strtol(after_major + 1, NULL, 10);
    /* A vendor may have added the option to an older version. */
    return major > FIRST_SAFE_MAJOR || (major == FIRST_SAFE_MAJOR && minor >= FIRST_SAFE_MINOR) ||
           configuration_is_safe("/boot/config-", system.release, "") ||
           configuration_is_safe("/lib/modules/", system.release, "/config");
}

/* There, a kernel thread sends an event's signal, when its target may be in a system call. */
static bool is_real_time_kernel(void)
{
    struct utsname system;
    uname(&system);
    return strstr(system.version, "PREEMPT_RT") || strstr(system.version, "PREEMPT RT");
}

static bool is_filtered(void)
{
    return prctl(PR_GET_SECCOMP) > 0;
}

/* Returns an error number. */
static int try_event(const struct kernel_event *event, uint64_t period)
{
    int descriptor = kernel_event_open(
        event, (struct perf_event_attr){.sample_period = period, .disabled = 1}, 0);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

/* Some filters, such as systemd's, kill where others refuse. This child runs no fork handler, sends
 * no SIGCHLD, and is not seen by the program's wait(). */
static int try_event_in_child(const struct kernel_event *event, uint64_t period)
{
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        syscall(SYS_exit, try_event(event, period));
    }
    int status;
    bool has_exited = child > 0 && syscall(SYS_wait4, child, &status, __WCLONE, NULL) == child &&
                      WIFEXITED(status);
    signals_mask(SIG_SETMASK, blocked);
    return has_exited ? WEXITSTATUS(status) : EPERM;
}

const char *kernel_sampling_problem(const struct kernel_event *event, uint64_t period)
{
    if (is_real_time_kernel())
        return "on a real-time kernel, perf events can interrupt system calls";
    has_tried_filter = is_filtered();
    int failure = has_tried_filter ? try_event_in_child(event, period) : try_event(event, period);
    return failure ? kernel_event_problem(failure) : NULL;
}

bool kernel_filter_is_new(void)
{
    return !has_tried_filter && is_filtered();
}
