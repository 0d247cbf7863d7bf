#include "libompprof/ompt/initial_thread.h"

#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "libompprof/model/mutex.h"

#include <dlfcn.h>
#include <pthread.h>

atomic_bool releases_are_unseen;

static pthread_key_t exit_key;
static bool has_key;

/* The runtime tests for a callback and then uses it, so no thread may be between the two as it
 * goes. Those that take mutexes often reach the paused gate in this time. */
static void let_releases_finish(void)
{
    enum { PAUSE_NS = 20000000 };
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

static void disable_release_events(void *set_callback)
{
    struct control_lock lock;
    control_lock(&lock);
    bool is_recording = process_is_recording();
    if (is_recording) {
        recorders_pause();
        let_releases_finish();
    }
    ((ompt_set_callback_t)set_callback)(ompt_callback_mutex_released, NULL);
    releases_are_unseen = true;
    if (is_recording) {
        for (struct recorder *other = recorders_first(); other; other = other->next)
            if (!other->busy)
                mutexes_forget_holds(other);
        recorder_gate = GATE_OPEN;
    }
    control_unlock(&lock);
}

static void handle_exit(void *set_callback)
{
    alternate_stack_run(disable_release_events, set_callback);
}

void initial_thread_prepare(void)
{
    has_key = has_key || pthread_key_create(&exit_key, handle_exit) == 0;
}

void initial_thread_watch(void *runtime, ompt_set_callback_t set_callback)
{
    /* Every version describes itself alike, but this name came with the fix. */
    if (has_key && !(runtime && dlsym(runtime, "kmp_target_sync_cb")))
        pthread_setspecific(exit_key, (void *)set_callback);
}
