#include "common/sources/regions/visits.h"

#include "common/base/message.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/ledger.h"
#include "common/core/process/this_process.h"
#include "common/core/source.h"
#include "common/sources/regions/calling_thread.h"
#include "common/sources/regions/nesting.h"

#include <errno.h>
#include <stdatomic.h>

enum { SHOWN_NAME_BYTES = 100 };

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
                    SHOWN_NAME_BYTES, end->open->path->record->name,
                    end->is_further_out ? "both end there" : "that end is ignored");
    else
        text_append(problem, sizeof problem, "its thread has none open; that end is ignored");
    warn(problem);
}

void named_region_begin(struct region_name name)
{
    struct thread *thread = calling_thread();
    if (!thread)
        return;
    struct tidy_name tidy = {name, 0, NAME_FROM_API};
    tidy.hash = region_name_tidy(&tidy.name);
    if (UNLIKELY(tidy.name.length == 0)) {
        warn("a region was begun with no name; it is ignored");
        return;
    }
    struct named_thread *named = named_thread_of(thread);
    if (UNLIKELY(named->unkept_visits || !nesting_begin(thread, &tidy, API_VISIT))) {
        named->unkept_visits++;
        warn("a thread has too many regions open, as if their ends were missing; the later ones "
             "count as the region around them");
    }
}

/* The innermost visit that the API began, among the first so many; or NULL. */
static struct named_visit *api_visit_before(const struct named_thread *named, size_t count)
{
    while (count--)
        if (named->visits[count].key == API_VISIT)
            return &named->visits[count];
    return NULL;
}

/* Returns the visit that the end is for, or NULL. The API's visits within that one have ended. */
static COLD struct named_visit *mend_mismatch(struct named_thread *named, struct region_name name,
                                              uint64_t name_hash)
{
    struct named_visit *innermost = api_visit_before(named, named->visit_count), *visit = NULL;
    /* The path is short, where the visits may be many. */
    if (named->current && named_path_find(named->current->path, name_hash))
        visit = innermost;
    while (visit && visit->name_hash != name_hash)
        visit = api_visit_before(named, (size_t)(visit - named->visits));
    for (struct named_visit *within = visit; within && within <= innermost; within++)
        within->has_ended = within->key == API_VISIT;
    const struct named_region *open = !innermost           ? NULL
                                      : innermost->entered ? innermost->entered
                                                           : innermost->outer;
    if (!has_warned)
        alternate_stack_run(warn_of_mismatch, &(struct mismatch){name, open, visit != NULL});
    return visit;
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
    struct named_visit *visit = api_visit_before(named, named->visit_count);
    if (UNLIKELY(!visit || visit->name_hash != name_hash))
        visit = mend_mismatch(named, name, name_hash);
    if (visit)
        nesting_end(thread, visit);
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
    nesting_take_foreign_ends(thread);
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
