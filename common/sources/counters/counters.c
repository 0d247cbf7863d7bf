#include "common/sources/counters/counters.h"

#include "common/base/settings.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/source.h"
#include "common/sources/counters/plan.h"
#include "common/sources/counters/thread_counts.h"
#include "common/sources/samples/sampled_threads.h"

bool counters_are_on;

static FAST_THREAD_LOCAL struct thread_counts *this_counts;

/* A thread is "unattached" until it uses MPI, OpenMP or the API. This lock comes before a thread's.
 */
static struct registry {
    pthread_mutex_t lock;
    struct thread_counts *first;
    struct free_link *free_unattached;
    struct table by_id; /* of the threads that were running before the start */
    bool is_counting;
    atomic_bool has_ended;
    pthread_key_t unattached_exit_key;
} registry;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a statement
#define WITH_COUNTS(which, statement)                                                              \
    do {                                                                                           \
        struct thread_counts *owner = (which);                                                     \
        struct counts_lock lock;                                                                   \
        if (owner && thread_counts_lock(owner, &lock)) {                                           \
            statement;                                                                             \
            thread_counts_unlock(owner, &lock);                                                    \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static void begin_body(struct thread_counts *owner, struct place region, bool opened_here)
{
    if (opened_here) {
        thread_counts_charge(owner, owner->team_count);
    } else {
        thread_counts_charge_idle(owner);
        owner->team_count = 0;
        owner->is_worker = true;
    }
    if (owner->team_count < MOST_NESTED_TEAMS)
        owner->teams[owner->team_count] = (struct team_visit){region, false};
    owner->team_count++;
}

void counters_begin_body(struct place region, bool opened_here)
{
    WITH_COUNTS(this_counts, begin_body(owner, region, opened_here));
}

static struct team_visit *innermost_team(struct thread_counts *owner)
{
    bool is_kept = owner->team_count > 0 && owner->team_count <= MOST_NESTED_TEAMS;
    return is_kept ? &owner->teams[owner->team_count - 1] : NULL;
}

static void end_work(struct thread_counts *owner)
{
    thread_counts_charge(owner, owner->team_count);
    if (innermost_team(owner))
        innermost_team(owner)->has_arrived = true;
}

void counters_end_work(void)
{
    WITH_COUNTS(this_counts, end_work(owner));
}

static void close_region(struct thread_counts *owner)
{
    const struct team_visit *team = innermost_team(owner);
    thread_counts_charge(owner, owner->team_count - (team && team->has_arrived));
    owner->team_count -= owner->team_count > 0;
}

void counters_close_region(void)
{
    WITH_COUNTS(this_counts, close_region(owner));
}

static void follow_named_switch(struct thread *thread)
{
    bool is_idle = thread->record->ledger.state == THREAD_IDLE;
    WITH_COUNTS(this_counts, is_idle ? thread_counts_charge_idle(owner)
                                     : thread_counts_charge(owner, owner->team_count));
}

static int64_t count_in_named(const struct named_region *region, const char *counter)
{
    size_t number = counter ? plan_find(counter) : MOST_COUNTERS;
    if (!this_counts || !mask_has(this_counts->set.open, number) ||
        counter_plan.records[number]->is_void)
        return -1;
    const struct count_record *record = region ? region->counters : NULL;
    return record ? (int64_t)record->counts.values[number] : 0;
}

static struct thread_counts *add_counts(struct thread *thread)
{
    struct thread_counts *owner = thread_counts_create(thread);
    if (!owner) {
        source_note_lack_of_memory();
        return NULL;
    }
    owner->next = registry.first;
    return registry.first = owner;
}

/* A thread that takes over another's records takes its counts too. */
static struct thread_counts *take_for_attached(struct thread *thread)
{
    if (!SOURCE_DATA(thread, counters))
        SOURCE_DATA(thread, counters) = add_counts(thread);
    return SOURCE_DATA(thread, counters);
}

static struct thread_counts *take_for_unattached(void)
{
    struct thread_counts *owner = free_list_take(&registry.free_unattached);
    return owner ? owner : add_counts(NULL);
}

static void free_if_unattached(struct thread_counts *owner)
{
    if (owner->unattached_thread)
        free_list_add(&registry.free_unattached, &owner->free_link, 0, owner);
    owner->unattached_thread = 0;
}

static void close_counts(struct thread_counts *owner)
{
    thread_counts_set_counting(owner, false);
    counter_set_close(&owner->set);
    free_if_unattached(owner);
}

static void open_unattached_counts(struct thread_counts *owner, pid_t thread)
{
    counter_set_open(&owner->set, thread == this_thread_id() ? 0 : thread, false);
    owner->unattached_thread = thread;
    owner->sampled_as = sampled_thread_number(thread, UNSAMPLED_THREAD);
    thread_counts_set_counting(owner, registry.is_counting);
}

/* What the thread counted before it was attached is still unread, and so comes with its set. */
static void open_counts(struct thread_counts *owner, struct thread_counts *unattached)
{
    owner->team_count = 0;
    owner->is_worker = owner->is_counting = false;
    if (unattached) {
        owner->set = unattached->set;
        owner->is_counting = unattached->is_counting;
        unattached->set = (struct counter_set){0};
        unattached->is_counting = false;
        free_if_unattached(unattached);
    } else {
        counter_set_open(&owner->set, 0, owner->thread->record->number == 0);
        thread_counts_set_counting(owner, registry.is_counting);
    }
}

/* The calling thread may have been found running at the start, and counted from outside so far. */
static void close_outside_counts(void)
{
    pid_t thread = this_thread_id();
    struct thread_counts *seen = table_find(&registry.by_id, (uint64_t)thread);
    if (seen && seen->set.other_thread && seen->unattached_thread == thread)
        WITH_COUNTS(seen, close_counts(owner));
}

static void attach_thread(void)
{
    if (!counters_are_on || !this_thread)
        return;
    pthread_mutex_lock(&registry.lock);
    close_outside_counts();
    struct thread_counts *unattached = this_counts, *own = take_for_attached(this_thread);
    WITH_COUNTS(own, open_counts(owner, unattached));
    this_counts = own ? own : unattached;
    pthread_mutex_unlock(&registry.lock);
}

static void add_unattached_thread(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&registry.lock);
    close_outside_counts();
    this_counts = take_for_unattached();
    WITH_COUNTS(this_counts, open_unattached_counts(owner, this_thread_id()));
    pthread_setspecific(registry.unattached_exit_key, this_counts);
    pthread_mutex_unlock(&registry.lock);
}

static void close_own(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&registry.lock);
    WITH_COUNTS(this_counts, close_counts(owner));
    pthread_mutex_unlock(&registry.lock);
    this_counts = NULL;
}

/* PAPI needs more stack than a small thread has. */
static void start_thread(uintptr_t inherited)
{
    (void)inherited;
    if (counters_are_on && !this_counts && !registry.has_ended)
        alternate_stack_run(add_unattached_thread, NULL);
}

static void end_attached_thread(struct thread *thread)
{
    if (this_counts)
        close_own(thread);
}

static void end_unattached_thread(void *owner)
{
    if (owner == this_counts)
        alternate_stack_run(close_own, NULL);
}

static void add_running_thread(pid_t thread)
{
    if (thread == this_thread_id())
        return;
    struct table_entry *entry = table_claim(&registry.by_id, (uint64_t)thread);
    if (entry)
        WITH_COUNTS(entry->value = take_for_unattached(), open_unattached_counts(owner, thread));
}

/* What the calling thread has counted since its last reading was the profiler's work. */
static void discard_own_reading(void)
{
    WITH_COUNTS(this_counts, counter_set_read(&owner->set, &(struct counts){0}));
}

static void for_each_thread(void (*visit)(struct thread_counts *owner))
{
    if (!counters_are_on)
        return;
    pthread_mutex_lock(&registry.lock);
    registry.is_counting = !profiling_is_stopped && !registry.has_ended;
    for (struct thread_counts *each = registry.first; each; each = each->next)
        WITH_COUNTS(each, visit(owner));
    pthread_mutex_unlock(&registry.lock);
}

static void update_thread(struct thread_counts *owner)
{
    thread_counts_set_counting(owner, registry.is_counting);
}

/* Reads every thread's counters, which then count or not as profiling runs or is stopped. */
static void update(void)
{
    for_each_thread(update_thread);
}

static void reset(void)
{
    for_each_thread(thread_counts_clear);
}

static void open_counters(void)
{
    plan_make(setting_value(SETTING_COUNTERS));
    if (counter_plan.count == 0)
        return;
    registry = (struct registry){PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, .is_counting = true};
    if (pthread_key_create(&registry.unattached_exit_key, end_unattached_thread) != 0) {
        source_note_lack_of_memory();
        return;
    }
    table_init(&registry.by_id);
    usage_visit_threads(add_running_thread);
    named_region_hooks.before_switch = follow_named_switch;
    named_region_hooks.count = count_in_named;
    counters_are_on = true;
    attach_thread();
}

static void end_run(void)
{
    if (!counters_are_on)
        return;
    registry.has_ended = true;
    update();
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(counter_plan.by_papi & ~counter_plan.have_moved, number) &&
            counter_plan.papi_events[number].may_not_exist)
            plan_make_void(number, "it never changed, so perhaps no library defines it");
}

static void detach_child(void)
{
    counters_are_on = false;
    this_counts = NULL;
}

const struct source counters_source = {
    .open = open_counters,
    .begin_run = reset,
    .end_run = end_run,
    .stop = update,
    .start = update,
    .reset = reset,
    .before_dump = update,
    .after_dump = discard_own_reading,
    .thread_start = start_thread,
    .thread_attach = attach_thread,
    .thread_exit = end_attached_thread,
    .fork_child = detach_child,
};
