#include "common/sources/samples/perf_trigger.h"

#include "common/base/descriptor_turns.h"
#include "common/base/surroundings.h"
#include "common/sources/samples/kernel_support.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_uint count;

/* These two go by system call, as a communication library may hook them, and take locks there. */
static void *map_page(int descriptor)
{
    long page =
        syscall(SYS_mmap, NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0L);
    return page == -1 ? NULL : (void *)page; // NOLINT(performance-no-int-to-ptr)
}

static void unmap_page(void *page)
{
    syscall(SYS_munmap, page, (size_t)getpagesize());
}

static bool direct_signal(int descriptor, pid_t thread)
{
    return fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) == 0 &&
           fcntl(descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
}

/* In a handler, close() would wait for any cancellation that the sample has interrupted. */
static bool replace(struct perf_trigger *trigger, const struct kernel_event *event, uint64_t period,
                    pid_t thread, const struct perf_trigger *other)
{
    int descriptor =
        kernel_event_open(event, (struct perf_event_attr){.sample_period = period}, thread);
    if (other->page && descriptor == other->closed_descriptor) {
        descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        syscall(SYS_close, other->closed_descriptor);
    }
    if (descriptor < 0)
        return false;
    void *page = direct_signal(descriptor, thread) ? map_page(descriptor) : NULL;
    syscall(SYS_close, descriptor);
    if (!page)
        return false;
    perf_trigger_close(trigger);
    *trigger = (struct perf_trigger){page, descriptor, period};
    count++;
    return true;
}

bool perf_trigger_open(struct perf_trigger *trigger, const struct kernel_event *event,
                       uint64_t period, pid_t thread, const struct perf_trigger *other)
{
    if (kernel_filter_is_new())
        return false;
    /* A new period can wait. */
    bool is_needed = !trigger->page;
    struct descriptor_turn turn = is_needed ? descriptor_turn_wait() : descriptor_turn_try();
    bool is_open = (is_needed || turn.is_clear) && replace(trigger, event, period, thread, other);
    descriptor_turn_end(&turn);
    return is_open;
}

void perf_trigger_close(struct perf_trigger *trigger)
{
    if (!trigger->page)
        return;
    unmap_page(trigger->page);
    trigger->page = NULL;
    count--;
}

bool perf_trigger_raised(const struct perf_trigger *trigger, const siginfo_t *signal)
{
    return trigger->page && signal->si_code == POLL_IN &&
           signal->si_fd == trigger->closed_descriptor;
}

unsigned perf_triggers_count(void)
{
    return count;
}

void perf_triggers_forget(void)
{
    count = 0;
}
