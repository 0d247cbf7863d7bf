#include "common/sources/regions/foreign_ends.h"

#include "common/base/memory.h"
#include "common/core/ledger.h"

#include <pthread.h>

struct foreign_end {
    uint64_t key;
    uint64_t ticks[THREAD_STATE_COUNT];
};

struct foreign_ends {
    size_t count;
    struct foreign_end ends[MOST_OPEN_LABELS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void foreign_end_post(struct thread *owner, uint64_t key)
{
    struct named_thread *named = named_thread_of(owner);
    pthread_mutex_lock(&lock);
    if (!named->foreign_ends)
        named->foreign_ends = memory_map(sizeof *named->foreign_ends);
    struct foreign_ends *waiting = named->foreign_ends;
    if (waiting && waiting->count < COUNT_OF(waiting->ends)) {
        struct foreign_end *end = &waiting->ends[waiting->count++];
        end->key = key;
        ledger_totals(&owner->record->ledger, owner->record->origin_ticks, clock_ticks(),
                      end->ticks);
        named->has_foreign_ends = true;
    }
    pthread_mutex_unlock(&lock);
}

/* The owner may have switched its region, or begun the measured time anew, after the end. */
static void keep_in_order(const struct thread *owner, struct named_region *current,
                          struct foreign_end *end)
{
    if (!current)
        return;
    named_region_catch_up(current->record, owner->record);
    struct foreign_end charged = *end;
    memcpy(charged.ticks, current->record->charged_ticks, sizeof current->record->charged_ticks);
    if (states_end_ticks(charged.ticks, 0) > states_end_ticks(end->ticks, 0))
        *end = charged;
}

void foreign_ends_take(struct thread *thread,
                       void (*take)(struct thread *thread, uint64_t key, const uint64_t *ticks))
{
    struct named_thread *named = named_thread_of(thread);
    struct foreign_ends *waiting = named->foreign_ends;
    pthread_mutex_lock(&lock);
    for (struct foreign_end *end = waiting->ends; end < waiting->ends + waiting->count; end++) {
        keep_in_order(thread, named->current, end);
        take(thread, end->key, end->ticks);
    }
    waiting->count = 0;
    named->has_foreign_ends = false;
    pthread_mutex_unlock(&lock);
}

void foreign_ends_stop_region(struct thread *owner)
{
    struct named_thread *named = named_thread_of(owner);
    if (!named || !named->has_foreign_ends)
        return;
    pthread_mutex_lock(&lock);
    struct named_region *current = named->current;
    if (current && named->foreign_ends->count) {
        struct foreign_end *first = named->foreign_ends->ends;
        keep_in_order(owner, current, first);
        named_region_charge(current->record, first->ticks);
        current->record->is_open = false;
    }
    pthread_mutex_unlock(&lock);
}
