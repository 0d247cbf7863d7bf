#include "common/sources/regions/totals.h"

#include "common/core/ledger.h"
#include "common/core/process/this_process.h"
#include "common/sources/regions/region.h"

#include <errno.h>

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
