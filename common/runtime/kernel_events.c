#include "common/runtime/kernel_events.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The periods are prime, so that samples do not fall in step with a loop. */
static const struct kernel_event events[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 1000003},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 97},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 7},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 10000019},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 10000019},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 100003},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 100003},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, 2000003},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, 2000003},
};

const struct kernel_event *kernel_event_named(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(events); index++)
        if (strcmp(events[index].name, name) == 0)
            return &events[index];
    return NULL;
}

int kernel_event_open(const struct kernel_event *event, struct perf_event_attr attributes,
                      pid_t thread)
{
    attributes.size = sizeof attributes;
    attributes.type = event->type;
    attributes.config = event->config;
    attributes.exclude_kernel = true;
    attributes.exclude_hv = true;
    return (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

const char *kernel_event_problem(int error_number)
{
    switch (error_number) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this machine has no such counter";
    case EACCES:
    case EPERM:
    case ENOSYS:
        return "the kernel forbids perf events here; see kernel.perf_event_paranoid";
    default:
        return strerror(error_number);
    }
}
