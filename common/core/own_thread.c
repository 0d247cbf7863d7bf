#include "common/core/own_thread.h"

#include "common/base/descriptor_turns.h"
#include "common/base/memory.h"
#include "common/base/unwrapped.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20, LARGE_LOCALS_BYTES = 1 << 20 };

DEFINE_UNWRAPPED(pthread_create)

int own_thread_start(struct own_thread *thread, void *(*routine)(void *), void *argument,
                     bool is_asked_for)
{
    size_t locals_bytes = memory_thread_local_bytes();
    if (locals_bytes >= LARGE_LOCALS_BYTES && !is_asked_for)
        return E2BIG;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES + locals_bytes);
    thread->is_joinable = true;
    int failure = unwrapped_pthread_create()(&thread->handle, &attributes, routine, argument);
    if (failure)
        thread->is_joinable = false;
    pthread_attr_destroy(&attributes);
    return failure;
}

void own_thread_join(struct own_thread *thread)
{
    if (atomic_exchange(&thread->is_joinable, false))
        pthread_join(thread->handle, NULL);
}

void own_thread_end(struct own_thread *thread)
{
    if (atomic_exchange(&thread->is_joinable, false))
        pthread_detach(pthread_self());
}

/* Locks on files belong to the table that they were set through, so the program keeps its own. */
static bool close_copied_descriptors(void)
{
    /* One number must be free for the list. */
    syscall(SYS_close, 0);
    long folder = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return false;
    alignas(struct dirent64) char entries[4096];
    for (long bytes; (bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (long at = 0; at < bytes; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            long descriptor = strtol(((struct dirent64 *)(entries + at))->d_name, NULL, 10);
            if (descriptor != folder)
                syscall(SYS_close, descriptor);
        }
    syscall(SYS_close, folder);
    return true;
}

bool own_thread_leave_descriptors(void)
{
    /* From Linux 5.9, which older headers lack. It copies no descriptor that it would close. */
    enum { CLOSE_RANGE = 436, UNSHARE_FIRST = 2 };
    thread_has_own_descriptors = true;
    return syscall(CLOSE_RANGE, 0, UINT_MAX, UNSHARE_FIRST) == 0 ||
           (syscall(SYS_unshare, CLONE_FILES) == 0 && close_copied_descriptors());
}

void own_thread_wake_promptly(void)
{
    enum { SHORTEST_SLICE_NS = 100000 };
    prctl(PR_SET_TIMERSLACK, 1);
    /* From Linux 6.12, the shorter time slice goes first. Earlier kernels ignore it. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.slice_ns = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
