#include "common/runtime/counters/meter.h"

#include "common/runtime/counters/plan.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program must not run out of descriptors because of us. */
static bool descriptors_are_scarce(void)
{
    struct rlimit limit;
    int lowest_free = dup(STDERR_FILENO);
    if (lowest_free < 0)
        return errno == EMFILE;
    close(lowest_free);
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)lowest_free > limit.rlim_cur / 2;
}

static const char *open_kernel(struct kernel_counter *counter, const struct kernel_event *event,
                               pid_t thread)
{
    struct perf_event_attr attributes = {.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING};
    counter->descriptor = kernel_event_open(event, attributes, thread);
    if (counter->descriptor < 0)
        return kernel_event_problem(errno);
    ioctl(counter->descriptor, PERF_EVENT_IOC_ID, &counter->id);
    return NULL;
}

void meter_open(struct meter *meter, pid_t thread, bool counts_for_process)
{
    uint32_t all = (UINT32_C(1) << counter_plan.count) - 1;
    *meter = (struct meter){.wanted = counts_for_process ? all : all & ~counter_plan.process_wide,
                            .seen_from_outside = thread};
    const char *problems[MOST_COUNTERS] = {0};
    bool is_refused = descriptors_are_scarce();
    uint32_t by_papi = meter->wanted & counter_plan.by_papi;
    if (by_papi && !is_refused)
        counter_plan.papi->open(&meter->papi, thread, counter_plan.papi_events, by_papi, problems);
    for (size_t number = 0; number < counter_plan.count; number++) {
        const struct kernel_event *event = counter_plan.kernel_events[number];
        if (!event && !mask_has(by_papi, number))
            continue;
        if (is_refused)
            problems[number] = "half of the file descriptors were in use; raise `ulimit -n`";
        else if (event)
            problems[number] = open_kernel(&meter->kernel[number], event, thread);
        if (problems[number] && thread && syscall(SYS_tgkill, getpid(), thread, 0) != 0)
            meter->wanted &= ~(UINT32_C(1) << number); /* it has ended since it was seen */
        else if (problems[number])
            plan_note_problem(number, problems[number]);
        else
            meter->open |= UINT32_C(1) << number;
    }
}

/* The program may close any descriptor, and then be given its number for a file of its own. */
static bool is_still_ours(const struct kernel_counter *counter)
{
    uint64_t id;
    return ioctl(counter->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == counter->id;
}

void meter_close(struct meter *meter)
{
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(meter->open & ~counter_plan.by_papi, number) &&
            is_still_ours(&meter->kernel[number]))
            close(meter->kernel[number].descriptor);
    if (meter->wanted & counter_plan.by_papi) {
        counter_plan.papi->close(&meter->papi);
        if (!meter->seen_from_outside)
            counter_plan.papi->leave_thread();
    }
    meter->open = meter->wanted = 0;
}

static void lose(struct meter *meter, size_t number, const char *problem)
{
    meter->open &= ~(UINT32_C(1) << number);
    plan_note_problem(number, problem);
}

static void read_kernel(struct meter *meter, size_t number, struct counts *counts)
{
    struct kernel_counter *counter = &meter->kernel[number];
    struct kernel_reading now;
    if (!is_still_ours(counter) || read(counter->descriptor, &now, sizeof now) != sizeof now) {
        lose(meter, number, "the program closed its file descriptor");
        return;
    }
    bool is_scaled =
        now.enabled_ns - counter->last.enabled_ns > now.counting_ns - counter->last.counting_ns;
    counts->scaled |= (uint32_t)is_scaled << number;
    if (is_scaled && now.counting_ns == 0)
        return;
    counts->values[number] =
        is_scaled ? scaled_count(counter->last, now) : now.value - counter->last.value;
    counts->counted |= UINT32_C(1) << number;
    counter->last = now;
}

static void read_papi(struct meter *meter, const struct papi_set *set, struct counts *counts)
{
    int64_t totals[MOST_COUNTERS];
    bool is_read = counter_plan.papi->read(set, totals);
    for (size_t number = 0; number < counter_plan.count; number++) {
        int64_t *last = &meter->papi_totals[number];
        if (!mask_has(set->counters & meter->open, number))
            continue;
        if (is_read && totals[number] == -1 && counter_plan.papi_events[number].may_not_exist)
            continue;
        if (!is_read) {
            lose(meter, number, "PAPI could not read it");
        } else if (totals[number] < *last && !counter_plan.papi_events[number].is_per_thread) {
            /* The processor's may dip, where it is scaled or is a difference of two counters. */
            plan_make_void(number, "its value fell, so it is no count of events");
        } else if (totals[number] > *last) {
            counts->values[number] = (uint64_t)(totals[number] - *last);
            *last = totals[number];
            if (!mask_has(counter_plan.have_moved, number))
                counter_plan.have_moved |= UINT32_C(1) << number;
        }
    }
    counts->counted |= set->counters;
    counts->scaled |= set->is_multiplexed ? set->counters : 0;
}

void meter_read(struct meter *meter, struct counts *counts)
{
    *counts = (struct counts){.wanted = meter->wanted};
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(meter->open & ~counter_plan.by_papi, number))
            read_kernel(meter, number, counts);
    for (size_t index = 0; index < meter->papi.set_count; index++)
        if (meter->papi.sets[index].counters & meter->open)
            read_papi(meter, &meter->papi.sets[index], counts);
    counts->lost = meter->wanted & ~meter->open;
}
