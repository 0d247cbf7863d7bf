#include "common/core/control/control.h"

#include "common/base/message.h"
#include "common/core/alternate_stack.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/kernel/usage.h"
#include "common/core/output/deliver.h"
#include "common/core/process/phase.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/profile/registry.h"
#include "common/profile/state/selective.h"
#include "common/profile/state/state_image.h"

#include <stdlib.h>

/* Other threads go on, so a copy is read, as that of a running job is from outside. */
static const char *take_profile(const struct process_record *process, struct profile *profile)
{
    size_t size;
    void *bytes = state_file_copy(&size);
    if (!bytes)
        return "it does not fit in memory";
    struct state_image image;
    const char *problem = state_image_open(&image, bytes, size, max_u64(size, process->file_bytes));
    free(bytes);
    if (problem)
        return problem;
    image.process->peak_rss_bytes = usage_peak_rss_bytes();
    image.process->outgrew_file = false;
    state_image_add_to(&image, process->last_mark.ticks, END_DUMP, profile);
    state_image_release(&image);
    profile_normalize(profile);
    return NULL;
}

/* Writes a numbered report of this process so far, with no help from other ranks. Needs a large
 * stack. A failure gets a message. */
static void dump_write(void)
{
    const struct process_record *process = this_process.record;
    struct destination destination = this_process.destination;
    destination.dump = (int)process->dumps;
    destination.dumps_one_rank = process->ranks > 1;
    destination.rank = (int)process->rank;
    struct profile profile;
    profile_init(&profile);
    const char *problem = take_profile(process, &profile);
    if (problem)
        message_print("dump %d is not written, as the profile cannot be copied: %s.",
                      destination.dump, problem);
    else
        deliver_report(&profile, &destination);
    profile_release(&profile);
}

enum { CALLS_DRAIN_NS = 100000 };

_Atomic bool profiling_is_stopped;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool stays_stopped;

void control_lock(struct control_lock *lock)
{
    surroundings_hold(&lock->surroundings);
    lock->blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    pthread_mutex_lock(&mutex);
}

void control_unlock(const struct control_lock *lock)
{
    pthread_mutex_unlock(&mutex);
    signals_mask(SIG_SETMASK, lock->blocked);
    surroundings_restore(&lock->surroundings);
}

static void halt_time(void)
{
    this_process.record->halts = clock_halt();
    threads_count_usage(false);
}

static void resume_time(void)
{
    threads_count_usage(true);
    this_process.record->halts = clock_resume();
}

static void stop(void)
{
    if (profiling_is_stopped)
        return;
    profiling_is_stopped = true;
    halt_time();
    CALL_SOURCES(stop, ());
    this_process.record->is_stopped = this_process.record->was_stopped = true;
}

static void start(void)
{
    if (!profiling_is_stopped || stays_stopped)
        return;
    profiling_is_stopped = false;
    CALL_SOURCES_REVERSED(start, ());
    this_process.record->is_stopped = false;
    resume_time();
}

static void reset(void)
{
    bool was_running = !profiling_is_stopped;
    stop();
    /* A call that was in the middle of adding to a count would put the old one back. */
    scheduler_pause(CALLS_DRAIN_NS);
    CALL_SOURCES(reset, ());
    this_process.record->run_start_ticks = clock_ticks();
    threads_begin_run(this_process.record->run_start_ticks);
    if (was_running)
        start();
}

/* The time that a dump takes is left out, but other threads' calls meanwhile still count. */
static void dump(bool is_ours_to_write)
{
    if (!profiling_is_stopped)
        halt_time();
    CALL_SOURCES(before_dump, ());
    this_process.record->dumps++;
    this_process.record->last_mark = clock_mark_now();
    if (is_ours_to_write)
        dump_write();
    CALL_SOURCES_REVERSED(after_dump, ());
    if (!profiling_is_stopped)
        resume_time();
}

static void apply(void *asked)
{
    enum control_command command = *(enum control_command *)asked;
    struct control_lock lock;
    control_lock(&lock);
    stays_stopped |= command == CONTROL_STOP_FOR_GOOD;
    if (!process_is_recording()) {
        /* The run ended meanwhile. */
    } else if (command == CONTROL_STOP || command == CONTROL_STOP_FOR_GOOD) {
        stop();
    } else if (command == CONTROL_START) {
        start();
    } else if (command == CONTROL_RESET) {
        reset();
    } else {
        dump(command == CONTROL_DUMP);
    }
    control_unlock(&lock);
}

void control_apply(enum control_command command)
{
    if (process_is_recording() && command != (profiling_is_stopped ? CONTROL_STOP : CONTROL_START))
        alternate_stack_run(apply, &command);
}

void control_detach_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    stays_stopped = false;
    profiling_is_stopped = false;
    clock_forget_halts();
}
