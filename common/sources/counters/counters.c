#include "common/sources/counters/counters.h"

#include "common/base/settings.h"
#include "common/core/alternate_stack.h"
#include "common/core/source.h"
#include "common/core/window/window.h"
#include "common/sources/counters/plan.h"
#include "common/sources/counters/tally.h"

bool counters_are_on;

static FAST_THREAD_LOCAL struct tally *this_tally;

/* Its lock comes before any tally's. */
static struct registry {
    pthread_mutex_t lock;
    struct tally *first;
    struct free_link *free_plain;
    struct table seen_from_outside; /* by the thread's id */
    bool is_counting;
    atomic_bool has_stopped;
    pthread_key_t plain_exit_key;
} registry;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a statement
#define WITH_TALLY(which, statement)                                                               \
    do {                                                                                           \
        struct tally *tally = (which);                                                             \
        struct tally_hold hold;                                                                    \
        if (tally && tally_hold(tally, &hold)) {                                                   \
            statement;                                                                             \
            tally_release(tally, &hold);                                                           \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static void begin_body(struct tally *tally, struct place region, bool opened_here)
{
    if (opened_here) {
        tally_charge(tally, tally->team_count);
    } else {
        tally_charge_idle(tally);
        tally->team_count = 0;
        tally->is_worker = true;
    }
    if (tally->team_count < MOST_NESTED_TEAMS)
        tally->teams[tally->team_count] = (struct team_visit){region, false};
    tally->team_count++;
}

void counters_begin_body(struct place region, bool opened_here)
{
    WITH_TALLY(this_tally, begin_body(tally, region, opened_here));
}

static struct team_visit *innermost_team(struct tally *tally)
{
    bool is_kept = tally->team_count > 0 && tally->team_count <= MOST_NESTED_TEAMS;
    return is_kept ? &tally->teams[tally->team_count - 1] : NULL;
}

static void end_work(struct tally *tally)
{
    tally_charge(tally, tally->team_count);
    if (innermost_team(tally))
        innermost_team(tally)->has_arrived = true;
}

void counters_end_work(void)
{
    WITH_TALLY(this_tally, end_work(tally));
}

static void close_region(struct tally *tally)
{
    const struct team_visit *team = innermost_team(tally);
    tally_charge(tally, tally->team_count - (team && team->has_arrived));
    tally->team_count -= tally->team_count > 0;
}

void counters_close_region(void)
{
    WITH_TALLY(this_tally, close_region(tally));
}

/* The region that is left is still the thread's current one. */
static void follow_named_switch(struct thread *thread, struct named_region *left)
{
    (void)left;
    bool is_idle = thread->record->ledger.state == THREAD_IDLE;
    WITH_TALLY(this_tally,
               is_idle ? tally_charge_idle(tally) : tally_charge(tally, tally->team_count));
}

static int64_t count_in_named(const struct named_region *region, const char *counter)
{
    size_t number = counter ? plan_find(counter) : MOST_COUNTERS;
    if (!this_tally || !mask_has(this_tally->meter.open, number) ||
        counter_plan.records[number]->is_void)
        return -1;
    const struct count_record *record = region ? region->counters : NULL;
    return record ? (int64_t)record->counts.values[number] : 0;
}

/* A thread that takes over another's records takes its tally too. A plain one takes any free one.
 */
static struct tally *find_or_add_tally(struct thread *thread)
{
    struct tally *tally = thread ? thread->tally : free_list_take(&registry.free_plain);
    if (!tally && (tally = tally_create(thread))) {
        tally->next = registry.first;
        registry.first = tally;
    }
    if (!tally)
        source_note_lack_of_memory();
    if (thread)
        thread->tally = tally;
    return tally;
}

static void free_if_plain(struct tally *tally)
{
    if (tally->plain_thread)
        free_list_add(&registry.free_plain, &tally->free_link, 0, tally);
    tally->plain_thread = 0;
}

static void close_tally(struct tally *tally)
{
    tally_set_counting(tally, false);
    meter_close(&tally->meter);
    free_if_plain(tally);
}

static void open_plain_tally(struct tally *tally, pid_t thread)
{
    meter_open(&tally->meter, thread == usage_this_thread().id ? 0 : thread, false);
    tally->plain_thread = thread;
    tally->sampled_as = sampler_number_of(thread, UNSAMPLED_THREAD);
    tally_set_counting(tally, registry.is_counting);
}

/* What the thread has counted as a plain one is still unread, and so comes with the meter. */
static void open_tally(struct tally *tally, struct tally *plain)
{
    tally->team_count = 0;
    tally->is_worker = tally->is_counting = false;
    if (plain) {
        tally->meter = plain->meter;
        tally->is_counting = plain->is_counting;
        plain->meter = (struct meter){0};
        plain->is_counting = false;
        free_if_plain(plain);
    } else {
        meter_open(&tally->meter, 0, tally->thread->record->number == 0);
        tally_set_counting(tally, registry.is_counting);
    }
}

/* These three run aside, as PAPI needs more stack than a small thread has. */

static void adopt_thread(void *unused)
{
    (void)unused;
    pid_t thread = usage_this_thread().id;
    pthread_mutex_lock(&registry.lock);
    struct tally *seen = table_find(&registry.seen_from_outside, (uint64_t)thread);
    if (seen && seen->meter.seen_from_outside && seen->plain_thread == thread)
        WITH_TALLY(seen, close_tally(tally));
    struct tally *plain = this_tally, *own = find_or_add_tally(this_thread);
    WITH_TALLY(own, open_tally(tally, plain));
    this_tally = own ? own : plain;
    pthread_mutex_unlock(&registry.lock);
}

static void adopt_plain_thread(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&registry.lock);
    this_tally = find_or_add_tally(NULL);
    WITH_TALLY(this_tally, open_plain_tally(tally, usage_this_thread().id));
    pthread_setspecific(registry.plain_exit_key, this_tally);
    pthread_mutex_unlock(&registry.lock);
}

static void retire_thread(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&registry.lock);
    WITH_TALLY(this_tally, close_tally(tally));
    pthread_mutex_unlock(&registry.lock);
    this_tally = NULL;
}

void counters_adopt_thread(void)
{
    if (counters_are_on && this_thread)
        alternate_stack_run(adopt_thread, NULL);
}

void counters_adopt_plain_thread(void)
{
    if (counters_are_on && !this_tally && !registry.has_stopped)
        alternate_stack_run(adopt_plain_thread, NULL);
}

void counters_retire_thread(void)
{
    if (this_tally)
        alternate_stack_run(retire_thread, NULL);
}

static void retire_if_plain(void *tally)
{
    if (tally == this_tally)
        counters_retire_thread();
}

static void adopt_running_thread(pid_t thread)
{
    if (thread == usage_this_thread().id)
        return;
    struct table_entry *entry = table_claim(&registry.seen_from_outside, (uint64_t)thread);
    if (entry)
        WITH_TALLY(entry->value = find_or_add_tally(NULL), open_plain_tally(tally, thread));
}

void counters_disown(void)
{
    WITH_TALLY(this_tally, meter_read(&tally->meter, &(struct counts){0}));
}

static void follow_window(enum window_event event)
{
    if (!counters_are_on)
        return;
    pthread_mutex_lock(&registry.lock);
    if (event == WINDOW_STOP || event == WINDOW_START)
        registry.is_counting = event == WINDOW_START;
    for (struct tally *each = registry.first; each; each = each->next)
        WITH_TALLY(each, event == WINDOW_RESET ? tally_clear(tally)
                                               : tally_set_counting(tally, registry.is_counting));
    pthread_mutex_unlock(&registry.lock);
}

void counters_start(void)
{
    plan_make(setting_value(SETTING_COUNTERS));
    if (counter_plan.count == 0)
        return;
    registry = (struct registry){PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, .is_counting = true};
    if (pthread_key_create(&registry.plain_exit_key, retire_if_plain) != 0) {
        source_note_lack_of_memory();
        return;
    }
    table_init(&registry.seen_from_outside);
    usage_visit_threads(adopt_running_thread);
    named_region_hooks.switched = follow_named_switch;
    named_region_hooks.count = count_in_named;
    window_listen(follow_window);
    counters_are_on = true;
}

void counters_begin_run(void)
{
    follow_window(WINDOW_RESET);
}

void counters_stop(void)
{
    if (!counters_are_on)
        return;
    registry.has_stopped = true;
    follow_window(WINDOW_STOP);
    for (size_t number = 0; number < counter_plan.count; number++)
        if (mask_has(counter_plan.by_papi & ~counter_plan.have_moved, number) &&
            counter_plan.papi_events[number].may_not_exist)
            plan_make_void(number, "it never changed, so perhaps no library defines it");
}

void counters_detach_child(void)
{
    counters_are_on = false;
    this_tally = NULL;
}
