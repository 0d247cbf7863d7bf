#include "common/sources/regions/visits.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/control/control.h"
#include "common/core/ledger.h"
#include "common/core/process.h"
#include "common/core/source.h"
#include "common/sources/openmp/source.h"
#include "common/sources/regions/region.h"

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
