#include "common/sources/regions/nesting.h"

#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/ledger.h"
#include "common/sources/openmp/source.h"
#include "common/sources/regions/foreign_ends.h"
#include "common/sources/trace/events.h"

#include <stdlib.h>

enum { FIRST_VISITS = 16, MOST_VISITS = 1 << 20, MOST_STEPS = 1 << 14, MOST_SEARCHED = 4096 };

/* What a step leads to past a limit, so that it is not tried again. */
static struct named_region refused;

struct step {
    uint64_t key;
    const struct named_region *outer;
    const struct tidy_name *name;
    struct named_region *region;
};

static void find_step(void *argument)
{
    struct step *step = argument;
    struct table *steps = &named_thread_of(this_thread)->steps;
    const struct named_region *outer = step->outer;
    const struct named_path *path = named_path_enter(outer ? outer->path : NULL, step->name);
    step->region = path ? named_region_of(this_thread, path, outer ? outer->served : NULL) : NULL;
    struct table_entry *entry =
        step->region || steps->count < MOST_STEPS ? table_claim(steps, step->key) : NULL;
    if (entry)
        entry->value = step->region ? step->region : &refused;
}

static COLD struct named_region *add_step(const struct named_thread *named, struct step step)
{
    if (step.name->origin == NAME_FROM_API || named->steps.count < MOST_STEPS)
        alternate_stack_run(find_step, &step);
    return step.region;
}

/* Where a name leads from `outer`. NULL past a limit. */
ALWAYS_INLINE struct named_region *step_from(const struct named_thread *named,
                                             const struct named_region *outer,
                                             const struct tidy_name *name)
{
    uint64_t key = hash_add((uintptr_t)outer + name->origin, name->hash) | 1;
    struct named_region *region = table_find(&named->steps, key);
    if (UNLIKELY(!region))
        return add_step(named, (struct step){key, outer, name, NULL});
    return region == &refused ? NULL : region;
}

static void mark_if_serial(const struct thread *thread, struct named_region_record *record)
{
    if (!record->is_serial)
        record->is_serial =
            thread->record->role == ROLE_MAIN && !openmp_context_now().region.module;
}

static void switch_to(struct thread *thread, struct named_region *next, const uint64_t *ticks)
{
    named_region_switch_at(thread, next, ticks);
    if (named_region_hooks.after_switch)
        named_region_hooks.after_switch();
}

static void open_visit(struct named_region_record *record, bool is_counted, uint64_t now_ticks)
{
    named_region_count_visits(record, now_ticks);
    record->open_visits++;
    if (UNLIKELY(!is_counted)) {
        record->uncounted_visits++;
        record->uncounted_since_ticks = now_ticks;
    }
}

static void trace_visit(const struct thread *thread, const struct named_region *region, bool counts)
{
    struct tracer *tracer = tracer_of(thread);
    const struct ledger *ledger = &thread->record->ledger;
    uint64_t site = trace_site_of_region(tracer, region->record->region);
    trace_enter(tracer, region, site | (counts ? SITE_COUNTS | SITE_COUNTS_RESUMED : 0),
                ledger->since_ticks);
}

/* A visit that goes on under another region. That is no new call. */
static void move_visit(struct thread *thread, struct named_visit *visit, bool is_counted)
{
    const struct named_path *path = visit->entered->path;
    struct tidy_name name = {{path->record->name, strlen(path->record->name)},
                             path->name_hash,
                             visit->key == API_VISIT                   ? NAME_FROM_API
                             : path->record->certainty == PATH_CERTAIN ? NAME_FROM_LABEL
                                                                       : NAME_TENTATIVE};
    visit->entered = step_from(named_thread_of(thread), visit->outer, &name);
    if (!visit->entered)
        return;
    named_region_catch_up(visit->entered->record, thread->record);
    mark_if_serial(thread, visit->entered->record);
    open_visit(visit->entered->record, is_counted, thread->record->ledger.since_ticks);
    if (UNLIKELY(tracer_of(thread)))
        trace_visit(thread, visit->entered, !is_counted);
}

/* Drops the visits that have ended, from `first` on. */
static void drop_ended(struct thread *thread, struct named_visit *first, const uint64_t *ticks)
{
    struct named_thread *named = named_thread_of(thread);
    struct named_region *inner = first->outer;
    struct named_visit *kept = first, *end = named->visits + named->visit_count;
    if (UNLIKELY(tracer_of(thread)))
        named_visits_leave_trace(thread, first);
    for (struct named_visit *visit = first; visit < end; visit++) {
        bool is_counted = visit->entered && named_region_leave(thread, visit->entered);
        if (LIKELY(visit->has_ended)) {
            named->label_count -= visit->key != API_VISIT;
            continue;
        }
        visit->outer = inner;
        if (visit->entered)
            move_visit(thread, visit, is_counted);
        inner = visit->entered ? visit->entered : inner;
        *kept++ = *visit;
    }
    named->visit_count = (size_t)(kept - named->visits);
    switch_to(thread, inner, ticks);
}

static struct named_visit *find_before(const struct named_thread *named, size_t count, uint64_t key)
{
    for (size_t last = excess_u64(count, MOST_SEARCHED); count-- > last;)
        if (named->visits[count].key == key && !named->visits[count].has_ended)
            return &named->visits[count];
    return NULL;
}

struct named_visit *nesting_find(const struct thread *thread, uint64_t key)
{
    const struct named_thread *named = named_thread_of(thread);
    return named->label_count ? find_before(named, named->visit_count, key) : NULL;
}

static void end_at(struct thread *thread, struct named_visit *visit, const uint64_t *ticks)
{
    if (UNLIKELY(visit->folded)) {
        visit->folded--;
        return;
    }
    visit->has_ended = true;
    drop_ended(thread, visit, ticks);
}

void nesting_end(struct thread *thread, struct named_visit *visit)
{
    ledger_bring_to_now(&thread->record->ledger);
    end_at(thread, visit, thread->record->ledger.ticks);
}

/* Labels may lack their ends. Of the older half, this keeps only those that add a name to the path.
 * The others become a count on the visit that their ends would have come to next. */
static COLD void fold_old_labels(struct thread *thread)
{
    struct named_thread *named = named_thread_of(thread);
    struct named_visit *first = NULL;
    for (size_t index = 0, seen = 0; seen < MOST_OPEN_LABELS / 2; index++) {
        struct named_visit *visit = &named->visits[index];
        if (visit->key == API_VISIT)
            continue;
        seen++;
        if (visit->entered &&
            !(visit->outer && named_path_find(visit->outer->path, visit->name_hash)))
            continue;
        struct named_visit *same = find_before(named, index, visit->key);
        if (same)
            same->folded += visit->folded + 1;
        visit->has_ended = true;
        first = first ? first : visit;
    }
    ledger_bring_to_now(&thread->record->ledger);
    if (first)
        drop_ended(thread, first, thread->record->ledger.ticks);
}

static void grow_visits(void *argument)
{
    struct named_thread *named = argument;
    size_t capacity = max_u64(FIRST_VISITS, 2 * named->visit_capacity);
    struct named_visit *visits = reallocarray(named->visits, capacity, sizeof *visits);
    if (visits) {
        named->visits = visits;
        named->visit_capacity = capacity;
    }
}

static COLD bool make_room_for_visit(struct named_thread *named)
{
    if (named->visit_capacity < MOST_VISITS)
        alternate_stack_run(grow_visits, named);
    return named->visit_count < named->visit_capacity;
}

bool nesting_begin(struct thread *thread, const struct tidy_name *name, uint64_t key)
{
    struct named_thread *named = named_thread_of(thread);
    if (UNLIKELY(named->label_count >= MOST_OPEN_LABELS))
        fold_old_labels(thread);
    if (UNLIKELY(named->visit_count == named->visit_capacity) && !make_room_for_visit(named))
        return false;
    struct named_region *region = name ? step_from(named, named->current, name) : NULL;
    named->visits[named->visit_count++] = (struct named_visit){
        .key = key, .name_hash = name ? name->hash : 0, .outer = named->current, .entered = region};
    named->label_count += key != API_VISIT;
    if (UNLIKELY(!region))
        return true;
    mark_if_serial(thread, region->record);
    uint64_t now_ticks = ledger_bring_to_now(&thread->record->ledger);
    switch_to(thread, region, thread->record->ledger.ticks);
    bool is_counted = !profiling_is_stopped;
    open_visit(region->record, is_counted, now_ticks);
    region->record->calls += is_counted;
    if (UNLIKELY(tracer_of(thread)))
        trace_visit(thread, region, true);
    return true;
}

static void take_foreign_end(struct thread *thread, uint64_t key, const uint64_t *ticks)
{
    struct named_visit *visit = nesting_find(thread, key);
    if (visit)
        end_at(thread, visit, ticks);
}

void nesting_take_foreign_ends(struct thread *thread)
{
    if (named_thread_of(thread) && named_thread_of(thread)->has_foreign_ends)
        foreign_ends_take(thread, take_foreign_end);
}
