#include "common/runtime/kernel_events.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SOFTWARE(event) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event
#define HARDWARE(event) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define LOADS(cache, result)                                                                       \
    .type = PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_##cache |                            \
                                          PERF_COUNT_HW_CACHE_OP_READ << 8 |                       \
                                          PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* The periods are prime, so that samples do not fall in step with a loop. */
const struct kernel_event kernel_events[] = {
    {"cpu-clock", SOFTWARE(CPU_CLOCK), .sample_period = 1000003},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS), .sample_period = 97},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), .sample_period = 7},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES), .in_kernel = true},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), .in_kernel = true},
    {"cycles", HARDWARE(CPU_CYCLES), .sample_period = 10000019},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS), .sample_period = 10000019},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES), .sample_period = 100003},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES), .sample_period = 100003},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), .sample_period = 2000003},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), .sample_period = 2000003},
    {"L1-dcache-loads", LOADS(L1D, ACCESS)},
    {"L1-dcache-load-misses", LOADS(L1D, MISS)},
    {"LLC-loads", LOADS(LL, ACCESS)},
    {"LLC-load-misses", LOADS(LL, MISS)},
    {"dTLB-load-misses", LOADS(DTLB, MISS)},
    {0},
};

const struct kernel_event *kernel_event_named(const char *name)
{
    for (const struct kernel_event *event = kernel_events; event->name; event++)
        if (strcasecmp(event->name, name) == 0)
            return event;
    return NULL;
}

int kernel_event_open(const struct kernel_event *event, struct perf_event_attr attributes,
                      pid_t thread)
{
    attributes.size = sizeof attributes;
    attributes.type = event->type;
    attributes.config = event->config;
    attributes.exclude_kernel = !event->in_kernel;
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
