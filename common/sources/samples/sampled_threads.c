#include "common/sources/samples/sampled_threads.h"

#include "common/base/surroundings.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/kernel/usage.h"
#include "common/core/signal_stack.h"
#include "common/sources/samples/sample.h"
#include "common/sources/samples/signal_claim.h"

#include <errno.h>

enum { ID_BUCKETS = 1024 };

static struct {
    pthread_mutex_t lock; /* over the three lists' growth */
    atomic_bool paused;
    atomic_bool ran_short;
    pthread_key_t exit_key;
    struct sampler *_Atomic first;
    struct free_link *free;
    struct sampler *_Atomic by_id[ID_BUCKETS]; /* of threads that ran before sampling began */
} registry;

/* Any signal's handler may end the sampling, so locks are only taken with signals blocked. */
struct critical_section {
    struct cancellation cancellation;
    uint64_t blocked;
};

static void enter_section(struct critical_section *section)
{
    cancellation_hold(&section->cancellation);
    section->blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
}

static void leave_section(const struct critical_section *section)
{
    signals_mask(SIG_SETMASK, section->blocked);
    cancellation_restore(&section->cancellation);
}

/* The lowest-numbered free one, else a new one. Under the lock. */
static struct sampler *take_sampler(void)
{
    struct sampler *sampler = free_list_take(&registry.free);
    if (sampler)
        return sampler;
    sampler = sampler_allocate();
    if (!sampler) {
        registry.ran_short = true;
        return NULL;
    }
    store_init(&sampler->store);
    sampler->next = registry.first;
    sampler->number = sampler->next ? sampler->next->number + 1 : 0;
    registry.first = sampler;
    return sampler;
}

static void lock_triggers(struct sampler *sampler)
{
    /* It sleeps, as a real-time thread that yields would keep the holder from running. */
    while (atomic_exchange(&sampler->triggers_are_locked, true))
        scheduler_pause(10000);
}

/* Arms or disarms them, as the thread is to be sampled or not. */
static void update_triggers(struct sampler *sampler)
{
    lock_triggers(sampler);
    pid_t thread =
        sampling_is_open && !registry.paused && !sampler->is_blocked ? sampler->thread : 0;
    if (sampler->triggers.thread != thread) {
        if (registry.paused)
            triggers_pause(&sampler->triggers);
        else if (sampler->triggers.thread)
            triggers_disarm(&sampler->triggers);
        /* A thread that was seen from outside may have gone. */
        if (thread && !triggers_arm(&sampler->triggers, thread) && errno != ESRCH &&
            errno != EINVAL)
            registry.ran_short = true;
    }
    sampler->triggers_are_locked = false;
}

static void assign(struct sampler *sampler, pid_t thread, bool is_blocked)
{
    sampler->thread = thread;
    sampler->is_blocked = is_blocked;
    if (is_blocked)
        sampler->blocked_since_ns = cpu_time_ns(thread);
    update_triggers(sampler);
}

static void release_sampler(struct sampler *sampler)
{
    assign(sampler, 0, false);
    sampler->busy = false;
    pthread_mutex_lock(&registry.lock);
    free_list_add(&registry.free, &sampler->free_link, sampler->number, sampler);
    pthread_mutex_unlock(&registry.lock);
}

static void count_blocked_time(struct sampler *sampler)
{
    if (sampler->is_blocked && sampling_is_open && !registry.paused)
        sample_add_unplaced(sampler, excess_u64(cpu_time_ns(0), sampler->blocked_since_ns));
}

void sampled_thread_note_blocked(bool is_blocked)
{
    struct critical_section section;
    enter_section(&section);
    struct sampler *sampler = sampler_of_this_thread();
    if (sampler) {
        count_blocked_time(sampler);
        assign(sampler, sampler->thread, is_blocked);
    }
    leave_section(&section);
}

static void handle_thread_exit(void *own)
{
    struct sampler *sampler = own;
    if (this_sampler != sampler)
        return;
    struct critical_section section;
    enter_section(&section);
    count_blocked_time(sampler);
    sample_add_put_off(sampler);
    this_sampler = NULL;
    /* A thread that cannot give its handler's stack back keeps the sampler. */
    if (signal_stack_close())
        release_sampler(sampler);
    else
        assign(sampler, 0, false);
    leave_section(&section);
}

static struct sampler *find_by_id(pid_t thread)
{
    struct sampler *sampler = registry.by_id[thread % ID_BUCKETS];
    while (sampler && sampler->thread != thread)
        sampler = sampler->next_by_id;
    return sampler;
}

/* Takes over the one that this thread, or one that had its id, was given as sampling began. */
static struct sampler *claim_sampler(pid_t thread)
{
    pthread_mutex_lock(&registry.lock);
    struct sampler *sampler = find_by_id(thread);
    if (sampler)
        assign(sampler, 0, false);
    else
        sampler = take_sampler();
    if (sampler)
        sampler->thread = thread;
    pthread_mutex_unlock(&registry.lock);
    return sampler;
}

void sampled_thread_add_self(void)
{
    pid_t thread = this_thread_id();
    struct critical_section section;
    enter_section(&section);
    struct sampler *sampler = this_sampler = claim_sampler(thread);
    if (sampler) {
        uint64_t *mask = surroundings_depth ? surroundings_program_mask() : &section.blocked;
        *mask = visible_mask_to_kernel(visible_mask_from_kernel(*mask));
        signal_stack_open(sampler->workspace);
        assign(sampler, thread, *mask & SAMPLE_BIT);
        pthread_setspecific(registry.exit_key, sampler);
    }
    leave_section(&section);
}

static void add_running_thread(pid_t thread)
{
    if (thread == this_thread_id())
        return;
    bool is_blocked = usage_may_block_signal(thread, SAMPLE_SIGNAL);
    struct sampler *sampler = take_sampler();
    if (!sampler)
        return;
    sampler->next_by_id = registry.by_id[thread % ID_BUCKETS];
    registry.by_id[thread % ID_BUCKETS] = sampler;
    assign(sampler, thread, is_blocked);
}

struct sampler *sampler_of_this_thread(void)
{
    return this_sampler ? this_sampler : find_by_id(this_thread_id());
}

uint32_t sampled_thread_number(pid_t thread, uint32_t if_unsampled)
{
    const struct sampler *sampler =
        this_sampler && this_sampler->thread == thread ? this_sampler : find_by_id(thread);
    return sampler ? OTHER_THREAD | sampler->number : if_unsampled;
}

static void update_all(void)
{
    struct critical_section section;
    enter_section(&section);
    for (struct sampler *sampler = registry.first; sampler; sampler = sampler->next) {
        if (sampler->is_blocked && sampling_is_open)
            sampler->blocked_since_ns = cpu_time_ns(sampler->thread);
        update_triggers(sampler);
    }
    leave_section(&section);
}

bool sampled_threads_open(void)
{
    if (pthread_key_create(&registry.exit_key, handle_thread_exit) != 0)
        return false;
    struct critical_section section;
    enter_section(&section);
    /* No thread takes a sampler of its own until the lock is free, so none gets two. */
    pthread_mutex_lock(&registry.lock);
    sampling_is_open = true;
    usage_visit_threads(add_running_thread);
    pthread_mutex_unlock(&registry.lock);
    leave_section(&section);
    sampled_thread_add_self();
    return true;
}

void sampled_threads_close(void)
{
    sampling_is_open = false;
    update_all();
}

void sampled_threads_pause(bool paused)
{
    registry.paused = paused;
    update_all();
}

void sampled_threads_restart(void)
{
    struct critical_section section;
    enter_section(&section);
    for (struct sampler *sampler = registry.first; sampler; sampler = sampler->next) {
        lock_triggers(sampler);
        triggers_disarm(&sampler->triggers);
        sampler->triggers_are_locked = false;
        update_triggers(sampler);
    }
    leave_section(&section);
}

void sampled_threads_forget(void)
{
    pthread_mutex_init(&registry.lock, NULL);
    sampling_is_open = registry.ran_short = registry.paused = false;
    registry.first = this_sampler = NULL;
    registry.free = NULL;
    for (size_t hash = 0; hash < ID_BUCKETS; hash++)
        if (registry.by_id[hash])
            registry.by_id[hash] = NULL;
    sampler_forget_memory();
    cpu_timers_forget();
    perf_triggers_forget();
}

struct sampler *samplers_first(void)
{
    return registry.first;
}

bool sampled_threads_ran_short(void)
{
    return registry.ran_short;
}
