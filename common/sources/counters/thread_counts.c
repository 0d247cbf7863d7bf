#include "common/sources/counters/thread_counts.h"

#include "common/base/hash.h"
#include "common/core/alternate_stack.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/samples/sampled_threads.h"

#include <errno.h>
#include <stdlib.h>

struct thread_counts *thread_counts_create(struct thread *thread)
{
    struct thread_counts *owner = malloc(sizeof *owner);
    if (!owner)
        return NULL;
    *owner =
        (struct thread_counts){.lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, .thread = thread};
    table_init(&owner->records);
    return owner;
}

bool thread_counts_lock(struct thread_counts *owner, struct counts_lock *lock)
{
    lock->program_errno = errno;
    cancellation_hold(&lock->cancellation);
    if (pthread_mutex_lock(&owner->lock) == 0)
        return true;
    cancellation_restore(&lock->cancellation);
    return false;
}

void thread_counts_unlock(struct thread_counts *owner, const struct counts_lock *lock)
{
    pthread_mutex_unlock(&owner->lock);
    cancellation_restore(&lock->cancellation);
    errno = lock->program_errno;
}

/* Returns the record, or NULL when out of memory. */
static struct count_record *add_to(struct thread_counts *owner, enum counter_scope scope,
                                   uint64_t identity, const struct counts *counts)
{
    struct table_entry *entry = table_claim(&owner->records, hash_add(scope, identity << 2) | 1);
    if (entry && !entry->value)
        entry->value =
            state_file_add_record(&owner->open_block, RECORD_COUNT, sizeof(struct count_record),
                                  owner->thread ? owner->thread->record->number : 0);
    struct count_record *record = entry ? entry->value : NULL;
    if (!record) {
        source_note_lack_of_memory();
        return NULL;
    }
    record->scope = scope;
    record->counts.wanted |= counts->wanted;
    record->counts.counted |= counts->counted;
    record->counts.lost |= counts->lost;
    record->counts.scaled |= counts->scaled;
    for (size_t number = 0; number < MOST_COUNTERS; number++)
        record->counts.values[number] += counts->values[number];
    return record;
}

static uint64_t identity_of(struct place place)
{
    return hash_add(hash_add(0, place.module), place.offset);
}

static void charge_team(struct thread_counts *owner, size_t depth, const struct counts *counts)
{
    struct place place = owner->teams[depth].place;
    /* A region inside itself counts once. */
    for (size_t outer = 0; outer < depth; outer++)
        if (identity_of(owner->teams[outer].place) == identity_of(place))
            return;
    struct count_record *record = add_to(owner, SCOPE_PARALLEL, identity_of(place), counts);
    if (record)
        record->place = place;
}

static void charge_unattached_thread(struct thread_counts *owner, const struct counts *counts)
{
    if (owner->sampled_as == UNSAMPLED_THREAD)
        owner->sampled_as = sampled_thread_number(owner->unattached_thread, UNSAMPLED_THREAD);
    struct count_record *record = add_to(owner, SCOPE_THREAD, owner->sampled_as, counts);
    if (record)
        record->other_thread = owner->sampled_as;
}

struct charge {
    struct thread_counts *owner;
    struct named_region *region;
    size_t teams;
};

static void read_and_charge(void *argument)
{
    const struct charge *charge = argument;
    struct thread_counts *owner = charge->owner;
    struct named_region *region = charge->region;
    struct counts counts;
    counter_set_read(&owner->set, &counts);
    if (!owner->thread) {
        charge_unattached_thread(owner, &counts);
        return;
    }
    add_to(owner, SCOPE_THREAD, 0, &counts);
    struct count_record *record =
        region ? add_to(owner, SCOPE_REGION, (uintptr_t)region, &counts) : NULL;
    if (record) {
        record->region = region->path->id;
        region->counters = record;
    }
    for (size_t depth = 0; depth < min_u64(charge->teams, MOST_NESTED_TEAMS); depth++)
        charge_team(owner, depth, &counts);
}

static void charge(struct thread_counts *owner, struct named_region *region, size_t teams)
{
    if (owner->is_counting && owner->set.wanted)
        alternate_stack_run_quick(read_and_charge, &(struct charge){owner, region, teams});
}

void thread_counts_charge(struct thread_counts *owner, size_t teams)
{
    charge(owner, owner->thread ? named_region_current(owner->thread) : NULL, teams);
}

void thread_counts_charge_idle(struct thread_counts *owner)
{
    charge(owner, NULL, 0);
}

/* For a thread that may be anywhere, even waiting between two regions. */
static void catch_up(struct thread_counts *owner)
{
    if (owner->is_worker && owner->team_count == 1 && owner->teams[0].has_arrived)
        thread_counts_charge_idle(owner);
    else
        thread_counts_charge(owner, owner->team_count);
}

void thread_counts_set_counting(struct thread_counts *owner, bool is_counting)
{
    if (owner->is_counting)
        catch_up(owner);
    else
        counter_set_read(&owner->set, &(struct counts){0});
    owner->is_counting = is_counting;
}

void thread_counts_clear(struct thread_counts *owner)
{
    counter_set_read(&owner->set, &(struct counts){0});
    for (size_t index = 0; index <= owner->records.mask; index++) {
        struct count_record *record = owner->records.entries[index].value;
        if (record)
            record->counts = (struct counts){0};
    }
}
