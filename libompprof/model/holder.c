#include "libompprof/model/holder.h"

enum { READS_OF_WAIT_PER_RECORDER = 2048, MOST_HOLDERS = 16 };

struct holders {
    struct {
        const struct construct_record *record;
        uint64_t overlap_ticks;
    } items[MOST_HOLDERS];
    size_t count;
    uint64_t overlap_ticks;
};

static void add_overlap(struct holders *holders, const struct construct_record *record,
                        uint64_t overlap_ticks)
{
    size_t index = 0;
    while (index < holders->count && holders->items[index].record != record)
        index++;
    if (index == MOST_HOLDERS)
        return;
    holders->count += index == holders->count;
    holders->items[index].record = record;
    holders->items[index].overlap_ticks += overlap_ticks;
    holders->overlap_ticks += overlap_ticks;
}

static void find_holders(uintptr_t mutex, uint64_t from_ticks, uint64_t to_ticks,
                         struct holders *holders)
{
    for (const struct recorder *other = recorders_first(); other; other = other->next) {
        for (const struct hold *hold = other->holds; hold < other->holds + MOST_HOLDS; hold++) {
            if (hold->mutex != mutex)
                continue;
            const struct construct_record *record = hold->record;
            uint64_t overlap_ticks = excess_u64(min_u64(hold->released_ticks, to_ticks),
                                                max_u64(hold->acquired_ticks, from_ticks));
            if (record && overlap_ticks)
                add_overlap(holders, record, overlap_ticks);
        }
    }
}

/* Such a hold has no times. It is the one that a wait met if no timed hold is. */
static void find_untimed_holders(const struct recorder *self, uintptr_t mutex,
                                 struct holders *holders)
{
    for (const struct recorder *other = recorders_first(); other; other = other->next) {
        const struct construct_record *record = other->untimed_hold.record;
        if (other != self && other->untimed_hold.mutex == mutex && record)
            add_overlap(holders, record, 1);
    }
}

static void charge(struct recorder *self, const struct construct_record *waiter,
                   struct place holder, uint64_t wait_ticks)
{
    uint64_t holder_hash =
        ((uint64_t)holder.module << 40 ^ holder.offset) * UINT64_C(0xd6e8feb86659fd93);
    uint64_t key = ((uintptr_t)waiter ^ holder_hash) | UINT64_C(1) << 63;
    struct holder_record *record = table_find(&self->thread->records[RECORD_OPENMP_HOLDER], key);
    if (!record) {
        record = thread_add_record(self->thread, RECORD_OPENMP_HOLDER, key, sizeof *record);
        if (!record)
            return;
        record->holder = holder;
        record->waiter = waiter->label;
    }
    record->wait_ticks += wait_ticks;
}

void holders_charge(struct recorder *self, struct construct_record *waiter, uintptr_t mutex,
                    uint64_t wait_ticks)
{
    waiter->as_mutex.unblamed_ticks += wait_ticks;
    if (waiter->as_mutex.unblamed_ticks <
        clock_traits.read_cost_ticks * READS_OF_WAIT_PER_RECORDER * recorders_count())
        return;
    struct holders holders = {0};
    uint64_t now_ticks = self->ledger->since_ticks;
    find_holders(mutex, now_ticks - wait_ticks, now_ticks, &holders);
    if (holders.count == 0)
        find_untimed_holders(self, mutex, &holders);
    for (size_t index = 0; index < holders.count; index++) {
        __extension__ typedef unsigned __int128 wide;
        wide share_ticks = (wide)waiter->as_mutex.unblamed_ticks *
                           holders.items[index].overlap_ticks / holders.overlap_ticks;
        charge(self, waiter, holders.items[index].record->label.place, (uint64_t)share_ticks);
    }
    waiter->as_mutex.unblamed_ticks = 0;
}
