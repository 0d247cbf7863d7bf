#include "common/sources/regions/visits.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/ledger.h"
#include "common/core/process.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/sources/openmp/source.h"
#include "common/sources/regions/region.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_VISITS = 16, MOST_VISITS = 1 << 20, SHOWN_NAME_BYTES = 100 };

static void open_thread(void *opened)
{
    process_report_at_exit();
    struct thread *thread = process_is_recording() ? thread_attach(ROLE_APPLICATION) : NULL;
    *(struct thread **)opened = thread && named_thread_open(thread) ? thread : NULL;
}

/* NULL if it is not profiled. */
static struct thread *calling_thread(void)
{
    struct thread *thread = this_thread;
    if (LIKELY(thread && named_thread_of(thread)))
        return thread;
    struct thread *opened;
    alternate_stack_run_quick(open_thread, &opened);
    return opened;
}

/* Once in a process. Only the first rank prints, but the report has every rank's. */
static atomic_bool has_warned;

static void print_warning(void *problem)
{
    if (atomic_exchange(&has_warned, true))
        return;
    message_for_job("%s. Later mistakes with regions are not shown.", (const char *)problem);
    source_note(NAMED_REGION_SOURCE, SOURCE_TRUNCATED, problem);
}

static COLD void warn(const char *problem)
{
    if (!has_warned)
        alternate_stack_run(print_warning, (void *)problem);
}

struct mismatch {
    struct region_name name;
    const struct named_region *open;
    bool is_further_out;
};

static void warn_of_mismatch(void *argument)
{
    const struct mismatch *end = argument;
    char problem[sizeof((struct source_record *)0)->reason] = "";
    text_append(problem, sizeof problem, "region \"%.*s\" was ended, but ",
                (int)min_u64(end->name.length, SHOWN_NAME_BYTES), end->name.text);
    if (end->open)
        text_append(problem, sizeof problem, "\"%.*s\" is the one open on its thread; %s",
                    SHOWN_NAME_BYTES, end->open->path->name,
                    end->is_further_out ? "both end there" : "that end is ignored");
    else
        text_append(problem, sizeof problem, "its thread has none open; that end is ignored");
    warn(problem);
}

static void count_visit(struct named_region_record *record, uint64_t now_ticks)
{
    named_region_count_visits(record, now_ticks);
    record->open_visits++;
    if (LIKELY(!profiling_is_stopped)) {
        record->calls++;
    } else {
        record->uncounted_visits++;
        record->uncounted_since_ticks = now_ticks;
    }
}

static void switch_to(struct thread *thread, struct named_region *next)
{
    named_region_switch(thread, next);
    if (named_region_hooks.after_switch)
        named_region_hooks.after_switch();
}

static void grow_visits(void *argument)
{
    struct named_thread *named = argument;
    size_t capacity = max_u64(FIRST_VISITS, 2 * named->visit_capacity);
    struct named_visit *visits =
        capacity <= MOST_VISITS ? reallocarray(named->visits, capacity, sizeof *visits) : NULL;
    if (!visits) {
        warn("a thread has too many regions open, as if their ends were missing; the later ones "
             "count as the region around them");
        return;
    }
    named->visits = visits;
    named->visit_capacity = capacity;
}

static COLD bool make_room_for_visit(struct named_thread *named)
{
    alternate_stack_run(grow_visits, named);
    return named->visit_count < named->visit_capacity;
}

struct step {
    uint64_t key;
    struct region_name name;
    uint64_t name_hash;
    struct named_region *region;
};

static void find_step(void *argument)
{
    struct step *step = argument;
    struct thread *thread = this_thread;
    const struct named_region *outer = named_thread_of(thread)->current;
    const struct named_path *path =
        named_path_enter(outer ? outer->path : NULL, step->name, step->name_hash);
    step->region = path ? named_region_of(thread, path, outer ? outer->served : NULL) : NULL;
    struct table_entry *entry =
        step->region ? table_claim(&named_thread_of(thread)->steps, step->key) : NULL;
    if (entry)
        entry->value = step->region;
}

static COLD struct named_region *add_step(uint64_t key, struct region_name name, uint64_t name_hash)
{
    struct step step = {key, name, name_hash, NULL};
    alternate_stack_run(find_step, &step);
    return step.region;
}

static bool runs_serial_code(const struct thread *thread)
{
    return thread->record->role == ROLE_MAIN && !openmp_context_now().region.module;
}

void named_region_begin(struct region_name name)
{
    struct thread *thread = calling_thread();
    if (!thread)
        return;
    uint64_t name_hash = region_name_tidy(&name);
    if (UNLIKELY(name.length == 0)) {
        warn("a region was begun with no name; it is ignored");
        return;
    }
    struct named_thread *named = named_thread_of(thread);
    if (UNLIKELY(named->visit_count == named->visit_capacity) &&
        (named->unkept_visits || !make_room_for_visit(named))) {
        named->unkept_visits++;
        return;
    }
    uint64_t key = hash_add((uintptr_t)named->current, name_hash) | 1;
    struct named_region *region = table_find(&named->steps, key);
    if (UNLIKELY(!region))
        region = add_step(key, name, name_hash);
    named->visits[named->visit_count++] = (struct named_visit){name_hash, named->current, region};
    if (UNLIKELY(!region))
        return;
    if (!region->record->is_serial)
        region->record->is_serial = runs_serial_code(thread);
    uint64_t now_ticks = ledger_bring_to_now(&thread->record->ledger);
    switch_to(thread, region);
    count_visit(region->record, now_ticks);
}

void named_region_end(struct region_name name)
{
    struct thread *thread = calling_thread();
    uint64_t name_hash = region_name_tidy(&name);
    if (!thread || name.length == 0)
        return;
    struct named_thread *named = named_thread_of(thread);
    if (UNLIKELY(named->unkept_visits)) {
        named->unkept_visits--;
        return;
    }
    size_t count = named->visit_count;
    if (UNLIKELY(count == 0 || named->visits[count - 1].name_hash != name_hash)) {
        const struct named_region *open = count ? named->current : NULL;
        /* The path is short, where the visits may be many. */
        if (!open || !named_path_find(open->path, name_hash))
            count = 0;
        while (count && named->visits[count - 1].name_hash != name_hash)
            count--;
        if (!has_warned)
            alternate_stack_run(warn_of_mismatch, &(struct mismatch){name, open, count > 0});
        if (count == 0)
            return;
    }
    ledger_bring_to_now(&thread->record->ledger);
    named_visits_drop(thread, count - 1);
    switch_to(thread, named->visits[count - 1].outer);
}

struct totals {
    uint64_t calls;
    uint64_t ticks;
    int64_t count;
};

static void add_region(struct totals *totals, const struct named_region *region, uint64_t name_hash,
                       const char *counter)
{
    const struct named_path *begun = named_path_find(region->path, name_hash);
    if (!begun)
        return;
    named_region_catch_up(region->record, this_thread->record);
    named_region_count_visits(region->record, this_thread->record->ledger.since_ticks);
    if (region->path->name_hash == name_hash)
        totals->calls += region->record->calls;
    if (region->served && begun->depth <= region->served->depth)
        return;
    totals->ticks += named_region_ticks(region->record) + region->record->before_init_ticks;
    if (counter)
        totals->count += named_region_hooks.count(region, counter);
}

/* `counter` is NULL, or one that is counted. */
static struct totals totals_of(struct region_name name, const char *counter)
{
    struct totals totals = {0};
    struct thread *thread = this_thread;
    if (!thread || !named_thread_of(thread))
        return totals;
    ledger_bring_to_now(&thread->record->ledger);
    named_region_switch(thread, named_thread_of(thread)->current);

    uint64_t name_hash = region_name_tidy(&name);
    const struct table *regions = &named_thread_of(thread)->regions;
    for (size_t index = 0; index <= regions->mask; index++)
        if (regions->entries[index].value)
            add_region(&totals, regions->entries[index].value, name_hash, counter);
    return totals;
}

int64_t named_region_ns(struct region_name name)
{
    uint64_t ticks = totals_of(name, NULL).ticks;
    return ticks ? clock_ticks_to_ns(ticks, this_process.record->first_mark, clock_mark_now()) : 0;
}

int64_t named_region_calls(struct region_name name)
{
    return (int64_t)totals_of(name, NULL).calls;
}

int64_t named_region_count(struct region_name name, const char *counter)
{
    int program_errno = errno;
    bool is_counted = named_region_hooks.count && named_region_hooks.count(NULL, counter) >= 0;
    int64_t count = is_counted ? totals_of(name, counter).count : -1;
    errno = program_errno;
    return count;
}
