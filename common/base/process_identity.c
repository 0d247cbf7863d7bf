#include "common/base/process_identity.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* 0 if there is no such process, or only its zombie. */
static uint64_t start_time_of(int64_t pid)
{
    char path[64] = "", text[1024], state;
    text_append(path, sizeof path, "/proc/%" PRId64 "/stat", pid);
    /* Fields 3, 20 and 22. The name in field 2 may itself hold spaces and brackets. */
    const char *after_name = memrchr(text, ')', text_read_file(path, text, sizeof text));
    uint64_t threads, start_time;
    if (!after_name || sscanf(after_name,
                              ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s "
                              "%*s %" SCNu64 " %*s %" SCNu64,
                              &state, &threads, &start_time) != 3)
        return 0;
    /* A main thread that has left the others running also shows as a zombie. */
    return (state == 'Z' || state == 'X') && threads <= 1 ? 0 : start_time;
}

struct process_identity process_identity_own(void)
{
    struct process_identity identity = {.pid = getpid(), .start_time = start_time_of(getpid())};
    struct stat pid_namespace;
    if (!identity.start_time || stat("/proc/self/ns/pid", &pid_namespace) != 0)
        return (struct process_identity){0};
    identity.pid_namespace = pid_namespace.st_ino;
    text_read_file("/proc/sys/kernel/random/boot_id", identity.boot, sizeof identity.boot);
    return identity;
}

/* A launcher may end before the ranks that it has killed, which can take seconds to free their
 * memory. The signal stays pending for the whole process until then. */
static bool was_killed(int64_t pid)
{
    static const char field[] = "\nShdPnd:";
    char path[64] = "", text[4096];
    text_append(path, sizeof path, "/proc/%" PRId64 "/status", pid);
    text_read_file(path, text, sizeof text);
    const char *pending = strstr(text, field);
    return pending && strtoull(pending + strlen(field), NULL, 16) >> (SIGKILL - 1) & 1;
}

enum process_status process_status_of(const struct process_identity *identity,
                                      const struct process_identity *observer)
{
    if (!identity->boot[0] || strncmp(identity->boot, observer->boot, sizeof identity->boot) != 0 ||
        identity->pid_namespace != observer->pid_namespace)
        return PROCESS_STATUS_UNKNOWN;
    bool runs = !was_killed(identity->pid) && start_time_of(identity->pid) == identity->start_time;
    return runs ? PROCESS_STATUS_RUNNING : PROCESS_STATUS_ENDED;
}
