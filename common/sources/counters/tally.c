#include "common/sources/counters/tally.h"

#include "common/base/hash.h"
#include "common/core/alternate_stack.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/sources/samples/sampler.h"

#include <errno.h>
#include <stdlib.h>

struct tally *tally_create(struct thread *thread)
{
    struct tally *tally = malloc(sizeof *tally);
    if (!tally)
        return NULL;
    *tally = (struct tally){.lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, .thread = thread};
    table_init(&tally->records);
    return tally;
}

bool tally_hold(struct tally *tally, struct tally_hold *hold)
{
    hold->program_errno = errno;
    cancellation_hold(&hold->cancellation);
    if (pthread_mutex_lock(&tally->lock) == 0)
        return true;
    cancellation_restore(&hold->cancellation);
    return false;
}

void tally_release(struct tally *tally, const struct tally_hold *hold)
{
    pthread_mutex_unlock(&tally->lock);
    cancellation_restore(&hold->cancellation);
    errno = hold->program_errno;
}

/* Returns the record, or NULL when out of memory. */
static struct count_record *add_to(struct tally *tally, enum counter_scope scope, uint64_t identity,
                                   const struct counts *counts)
{
    struct table_entry *entry = table_claim(&tally->records, hash_add(scope, identity << 2) | 1);
    if (entry && !entry->value)
        entry->value =
            state_file_add_record(&tally->open_block, RECORD_COUNT, sizeof(struct count_record),
                                  tally->thread ? tally->thread->record->number : 0);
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

static void charge_team(struct tally *tally, size_t depth, const struct counts *counts)
{
    struct place place = tally->teams[depth].place;
    /* A region inside itself counts once. */
    for (size_t outer = 0; outer < depth; outer++)
        if (identity_of(tally->teams[outer].place) == identity_of(place))
            return;
    struct count_record *record = add_to(tally, SCOPE_PARALLEL, identity_of(place), counts);
    if (record)
        record->place = place;
}

static void charge_plain_thread(struct tally *tally, const struct counts *counts)
{
    if (tally->sampled_as == UNSAMPLED_THREAD)
        tally->sampled_as = sampler_number_of(tally->plain_thread, UNSAMPLED_THREAD);
    struct count_record *record = add_to(tally, SCOPE_THREAD, tally->sampled_as, counts);
    if (record)
        record->other_thread = tally->sampled_as;
}

struct charge {
    struct tally *tally;
    struct named_region *region;
    size_t teams;
};

static void charge_aside(void *argument)
{
    const struct charge *charge = argument;
    struct tally *tally = charge->tally;
    struct named_region *region = charge->region;
    struct counts counts;
    meter_read(&tally->meter, &counts);
    if (!tally->thread) {
        charge_plain_thread(tally, &counts);
        return;
    }
    add_to(tally, SCOPE_THREAD, 0, &counts);
    struct count_record *record =
        region ? add_to(tally, SCOPE_REGION, (uintptr_t)region, &counts) : NULL;
    if (record) {
        record->region = region->path->id;
        region->counters = record;
    }
    for (size_t depth = 0; depth < min_u64(charge->teams, MOST_NESTED_TEAMS); depth++)
        charge_team(tally, depth, &counts);
}

static void charge(struct tally *tally, struct named_region *region, size_t teams)
{
    if (tally->is_counting && tally->meter.wanted)
        alternate_stack_run_quick(charge_aside, &(struct charge){tally, region, teams});
}

void tally_charge(struct tally *tally, size_t teams)
{
    charge(tally, tally->thread ? named_region_current(tally->thread) : NULL, teams);
}

void tally_charge_idle(struct tally *tally)
{
    charge(tally, NULL, 0);
}

void tally_catch_up(struct tally *tally)
{
    if (tally->is_worker && tally->team_count == 1 && tally->teams[0].has_arrived)
        tally_charge_idle(tally);
    else
        tally_charge(tally, tally->team_count);
}

void tally_set_counting(struct tally *tally, bool is_counting)
{
    if (tally->is_counting)
        tally_catch_up(tally);
    else
        meter_read(&tally->meter, &(struct counts){0});
    tally->is_counting = is_counting;
}

void tally_clear(struct tally *tally)
{
    meter_read(&tally->meter, &(struct counts){0});
    for (size_t index = 0; index <= tally->records.mask; index++) {
        struct count_record *record = tally->records.entries[index].value;
        if (record)
            record->counts = (struct counts){0};
    }
}
