#include "common/core/kernel/kernel_events.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SOFTWARE(event) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event
#define HARDWARE(event) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define CACHE(cache, operation, result)                                                            \
    .type = PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_##cache |                            \
                                          PERF_COUNT_HW_CACHE_OP_##operation << 8 |                \
                                          PERF_COUNT_HW_CACHE_RESULT_##result << 16
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the name is joined to another string
#define LOADS(name, cache)                                                                         \
    {name "-loads", CACHE(cache, READ, ACCESS)}, {name "-load-misses", CACHE(cache, READ, MISS)}
#define STORES(name, cache)                                                                        \
    {name "-stores", CACHE(cache, WRITE, ACCESS)}, {name "-store-misses", CACHE(cache, WRITE, MISS)}
#define PREFETCHES(name, cache)                                                                    \
    {name "-prefetches", CACHE(cache, PREFETCH, ACCESS)},                                          \
    {name "-prefetch-misses", CACHE(cache, PREFETCH, MISS)}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/* The periods are prime, so that samples do not fall in step with a loop. */
const struct kernel_event kernel_events[] = {
    {"cpu-clock", SOFTWARE(CPU_CLOCK), .sample_period = 1000003},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS), .sample_period = 97, .alias = "faults"},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), .sample_period = 7},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES), .in_kernel = true, .alias = "cs"},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS), .in_kernel = true, .alias = "migrations"},
    {"alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", SOFTWARE(EMULATION_FAULTS)},
    {"cycles", HARDWARE(CPU_CYCLES), .sample_period = 10000019, .alias = "cpu-cycles"},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS), .sample_period = 10000019},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES), .sample_period = 100003},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), .alias = "branch-instructions"},
    {"branch-misses", HARDWARE(BRANCH_MISSES), .sample_period = 100003},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), .sample_period = 2000003},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), .sample_period = 2000003},
    LOADS("L1-dcache", L1D),
    STORES("L1-dcache", L1D),
    PREFETCHES("L1-dcache", L1D),
    LOADS("L1-icache", L1I),
    PREFETCHES("L1-icache", L1I),
    LOADS("LLC", LL),
    STORES("LLC", LL),
    PREFETCHES("LLC", LL),
    LOADS("dTLB", DTLB),
    STORES("dTLB", DTLB),
    PREFETCHES("dTLB", DTLB),
    LOADS("iTLB", ITLB),
    LOADS("branch", BPU),
    LOADS("node", NODE),
    STORES("node", NODE),
    PREFETCHES("node", NODE),
    {0},
};

const struct kernel_event *kernel_event_named(const char *name)
{
    for (const struct kernel_event *event = kernel_events; event->name; event++)
        if (strcasecmp(event->name, name) == 0 ||
            (event->alias && strcasecmp(event->alias, name) == 0))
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
