/* The functions of libc for threads and libraries that the profiler must see called. Both
 * front libraries export them. */
#include "common/core/code/unloading.h"
#include "common/core/control/control_thread.h"
#include "common/core/new_thread.h"
#include "common/entry/loader_work.h"
#include "common/entry/next_definition.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <threads.h>

DEFINE_NEXT(pthread_create)
DEFINE_NEXT(thrd_create)
DEFINE_NEXT(dlclose)
DEFINE_NEXT(unshare)
DEFINE_NEXT(setns)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    return new_thread_create(next_pthread_create(), thread, attributes, routine, argument);
}

/* The two kinds of routine differ only in their result, which comes back in the same register. */
static int create_c11_thread(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    (void)attributes;
    return next_thrd_create()(thread, (thrd_start_t)(void *)routine, argument);
}

/* glibc's does not go through pthread_create(). */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    return new_thread_create(create_c11_thread, thread, NULL, (void *)routine, argument);
}

/* Some namespaces are only for a process with one thread. A program whose own have all ended must
 * not fail for one of ours. */
static bool is_worth_retrying(int result)
{
    return result != 0 && (errno == EINVAL || errno == EUSERS) &&
           control_thread_leave_program_alone();
}

EXPORTED int unshare(int flags)
{
    int result = next_unshare()(flags);
    return is_worth_retrying(result) ? next_unshare()(flags) : result;
}

EXPORTED int setns(int descriptor, int kind)
{
    int result = next_setns()(descriptor, kind);
    return is_worth_retrying(result) ? next_setns()(descriptor, kind) : result;
}

EXPORTED int dlclose(void *library)
{
    int result = next_dlclose()(library);
    loader_closes++;
    unloading_reserve_addresses();
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
