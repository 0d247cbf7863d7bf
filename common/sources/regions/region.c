#include "common/sources/regions/region.h"

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/core/alternate_stack.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/trace/events.h"

#include <stdlib.h>
#include <string.h>

struct named_region_hooks named_region_hooks;

static void open_thread(void *argument)
{
    struct thread *thread = argument;
    struct named_thread *named = memory_own_lines(sizeof *named);
    if (!named) {
        source_note_lack_of_memory();
        return;
    }
    table_init(&named->regions);
    table_init(&named->steps);
    SOURCE_DATA(thread, regions) = named;
}

bool named_thread_open(struct thread *thread)
{
    if (!named_thread_of(thread))
        alternate_stack_run(open_thread, thread);
    return named_thread_of(thread) != NULL;
}

struct addition {
    struct thread *thread;
    uint64_t key;
    const struct named_path *path, *served;
};

static void add_region(void *argument)
{
    const struct addition *addition = argument;
    struct thread *thread = addition->thread;
    const struct named_path *path = addition->path, *served = addition->served;
    uint64_t served_id = served ? served->id : NO_NAMED_REGION;
    struct table_entry *entry = table_claim(&named_thread_of(thread)->regions, addition->key);
    struct named_region *region = entry ? memory_own_lines(sizeof *region) : NULL;
    struct named_region_record *record =
        region ? state_file_add_record(&thread->open_blocks[RECORD_NAMED_REGION],
                                       RECORD_NAMED_REGION, sizeof *record, thread->record->number)
               : NULL;
    if (!record) {
        free(region);
        source_note_lack_of_memory();
        return;
    }
    *record = (struct named_region_record){path->id, served_id, .run = thread->record->run};
    *region = (struct named_region){.record = record, .path = path, .served = served};
    table_init(&region->mpi_sites);
    entry->value = region;
}

struct named_region *named_region_of(struct thread *thread, const struct named_path *path,
                                     const struct named_path *served)
{
    uint64_t key = hash_add(hash_add(0, path->id), served ? served->id : NO_NAMED_REGION) | 1;
    struct named_region *region = table_find(&named_thread_of(thread)->regions, key);
    if (LIKELY(region))
        return region;
    alternate_stack_run(add_region, &(struct addition){thread, key, path, served});
    return table_find(&named_thread_of(thread)->regions, key);
}

static struct table *mpi_sites_of(struct named_thread *named, struct named_region *region)
{
    return region ? &region->mpi_sites : &named->outside_mpi_sites;
}

void named_region_switch_at(struct thread *thread, struct named_region *next,
                            const uint64_t ledger_ticks[REGION_STATE_COUNT])
{
    struct named_thread *named = named_thread_of(thread);
    struct named_region *left = named->current;
    if (named_region_hooks.before_switch)
        named_region_hooks.before_switch(thread);
    if (left) {
        named_region_catch_up(left->record, thread->record);
        named_region_charge(left->record, ledger_ticks);
        left->record->is_open = false;
    }
    if (next) {
        named_region_catch_up(next->record, thread->record);
        memcpy(next->record->charged_ticks, ledger_ticks, sizeof next->record->charged_ticks);
        next->record->is_open = true;
    }
    *mpi_sites_of(named, left) = thread->records[RECORD_MPI_SITE];
    thread->records[RECORD_MPI_SITE] = *mpi_sites_of(named, next);
    thread->last_found[RECORD_MPI_SITE] = (struct table_entry){0};
    thread->named_region = next ? next->path->id : NO_NAMED_REGION;
    named->current = next;
}

void named_visits_leave_trace(const struct thread *thread, const struct named_visit *first)
{
    const struct named_thread *named = named_thread_of(thread);
    for (const struct named_visit *visit = named->visits + named->visit_count; visit-- > first;)
        if (visit->entered)
            trace_leave(tracer_of(thread), visit->entered, thread->record->ledger.since_ticks);
}

static void drop_visits(struct thread *thread)
{
    struct named_thread *named = named_thread_of(thread);
    if (named->visit_count && tracer_of(thread))
        named_visits_leave_trace(thread, named->visits);
    while (named->visit_count) {
        struct named_region *region = named->visits[--named->visit_count].entered;
        if (region)
            named_region_leave(thread, region);
    }
    named->unkept_visits = named->label_count = 0;
}

void named_region_serve(struct thread *thread, const struct named_path *path)
{
    if (!named_thread_of(thread) && !(path && named_thread_open(thread)))
        return;
    const struct named_region *current = named_thread_of(thread)->current;
    drop_visits(thread);
    if (current ? current->path != path || current->served != path : path != NULL)
        named_region_switch(thread, path ? named_region_of(thread, path, path) : NULL);
}
