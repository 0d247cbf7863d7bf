#include "common/sources/counters/counter_set.h"

#include "common/base/descriptor_turns.h"
#include "common/base/descriptors.h"
#include "common/sources/counters/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int files_kept_high;

/* -1 if there is none. */
static int lowest_free_descriptor(void)
{
    DESCRIPTOR_TURN(wait);
    int descriptor = open("/", O_PATH | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor;
}

/* The program must not run out of descriptors because of us. */
static bool descriptors_are_scarce(int lowest_free)
{
    struct rlimit limit;
    return lowest_free < 0 || (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                               (rlim_t)lowest_free + (rlim_t)files_kept_high > limit.rlim_cur / 2);
}

/* PAPI does not tell its descriptors, but they take the lowest numbers that were free. */
static void open_papi(struct counter_set *set, int lowest_free, uint32_t counters,
                      const char **problems)
{
    int numbers[MOST_PAPI_FILES];
    for (int number = lowest_free, count = 0; count < MOST_PAPI_FILES; number++)
        if (fcntl(number, F_GETFD) < 0)
            numbers[count++] = number;
    counter_plan.papi->open(&set->papi, set->other_thread, counter_plan.papi_events, counters,
                            problems);
    for (size_t index = 0; index < MOST_PAPI_FILES; index++) {
        struct event_file file = {numbers[index], 0};
        if (ioctl(file.descriptor, PERF_EVENT_IOC_ID, &file.id) == 0)
            set->papi_files[set->papi_file_count++] = file;
    }
}

static const char *open_kernel(struct kernel_counter *counter, const struct kernel_event *event,
                               pid_t thread)
{
    struct perf_event_attr attributes = {.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING};
    DESCRIPTOR_TURN(wait);
    counter->file.descriptor = descriptor_move_high(kernel_event_open(event, attributes, thread));
    if (counter->file.descriptor < 0)
        return kernel_event_problem(errno);
    ioctl(counter->file.descriptor, PERF_EVENT_IOC_ID, &counter->file.id);
    files_kept_high++;
    return NULL;
}

void counter_set_open(struct counter_set *set, pid_t thread, bool counts_for_process)
{
    uint32_t all = (UINT32_C(1) << counter_plan.count) - 1;
    *set =
        (struct counter_set){.wanted = counts_for_process ? all : all & ~counter_plan.process_wide,
                             .other_thread = thread};
    const char *problems[MOST_COUNTERS] = {0};
    int lowest_free = lowest_free_descriptor();
    bool is_refused = descriptors_are_scarce(lowest_free);
    uint32_t by_papi = set->wanted & counter_plan.by_papi;
    if (by_papi && !is_refused)
        open_papi(set, lowest_free, by_papi, problems);
    for (size_t number = 0; number < counter_plan.count; number++) {
        const struct kernel_event *event = counter_plan.kernel_events[number];
        if (!event && !mask_has(by_papi, number))
            continue;
        if (is_refused)
            problems[number] = "half of the file descriptors were in use; raise `ulimit -n`";
        else if (event)
            problems[number] = open_kernel(&set->kernel[number], event, thread);
        if (problems[number] && thread && syscall(SYS_tgkill, getpid(), thread, 0) != 0)
            set->wanted &= ~(UINT32_C(1) << number); /* it has ended since it was seen */
        else if (problems[number])
            plan_note_problem(number, problems[number]);
        else
            set->open |= UINT32_C(1) << number;
    }
}

/* The program may close any descriptor, and then be given its number for a file of its own. */
static bool is_still_ours(const struct event_file *file)
{
    uint64_t id;
    return ioctl(file->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == file->id;
}

static bool papi_has_its_files(const struct counter_set *set)
{
    for (size_t index = 0; index < set->papi_file_count; index++)
        if (!is_still_ours(&set->papi_files[index]))
            return false;
    return true;
}

static void close_kernel(const struct kernel_counter *counter)
{
    files_kept_high--;
    if (is_still_ours(&counter->file))
        close(counter->file.descriptor);
}

void counter_set_close(struct counter_set *set)
{
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(set->open & ~counter_plan.by_papi, number))
            close_kernel(&set->kernel[number]);
    if (set->wanted & counter_plan.by_papi && papi_has_its_files(set)) {
        counter_plan.papi->close(&set->papi);
        if (!set->other_thread)
            counter_plan.papi->leave_thread();
    }
    set->open = set->wanted = 0;
}

static void lose(struct counter_set *set, size_t number, const char *problem)
{
    set->open &= ~(UINT32_C(1) << number);
    plan_note_problem(number, problem);
}

static void read_kernel(struct counter_set *set, size_t number, struct counts *counts)
{
    struct kernel_counter *counter = &set->kernel[number];
    struct kernel_reading now;
    if (!is_still_ours(&counter->file) ||
        read(counter->file.descriptor, &now, sizeof now) != sizeof now) {
        files_kept_high--;
        lose(set, number, "the program closed its file descriptor");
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

static void read_papi(struct counter_set *set, const struct papi_set *papi_set,
                      struct counts *counts)
{
    int64_t totals[MOST_COUNTERS];
    bool has_files = papi_has_its_files(set);
    bool is_read = has_files && counter_plan.papi->read(papi_set, totals);
    for (size_t number = 0; number < counter_plan.count; number++) {
        int64_t *last = &set->papi_totals[number];
        if (!mask_has(papi_set->counters & set->open, number))
            continue;
        if (is_read && totals[number] == -1 && counter_plan.papi_events[number].may_not_exist)
            continue;
        if (!is_read) {
            lose(set, number,
                 has_files ? "PAPI could not read it" : "the program closed its file descriptor");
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
    counts->counted |= papi_set->counters;
    counts->scaled |= papi_set->is_multiplexed ? papi_set->counters : 0;
}

void counter_set_read(struct counter_set *set, struct counts *counts)
{
    *counts = (struct counts){.wanted = set->wanted};
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(set->open & ~counter_plan.by_papi, number))
            read_kernel(set, number, counts);
    for (size_t index = 0; index < set->papi.set_count; index++)
        if (set->papi.sets[index].counters & set->open)
            read_papi(set, &set->papi.sets[index], counts);
    counts->lost = set->wanted & ~set->open;
}
