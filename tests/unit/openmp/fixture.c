#include "tests/unit/openmp/fixture.h"

#include "common/core/process.h"
#include "libompprof/model/event.h"

#include <stdlib.h>

struct recorder *fixture_recorder(enum thread_state state)
{
    static struct thread threads[64];
    static struct thread_record records[COUNT_OF(threads)];
    static size_t count;
    if (count == COUNT_OF(threads) || !process_start())
        abort();
    clock_traits.read_cost_ticks = 1;
    struct thread *thread = &threads[count];
    thread->record = &records[count++];
    thread->record->ledger.state = state;
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++)
        table_init(&thread->records[kind]);
    struct recorder *self = recorder_create(thread);
    if (!self)
        abort();
    return self;
}

struct team *fixture_open(struct recorder *self, uint32_t threads, uint64_t now_ticks)
{
    struct team *team = region_open(self, CONSTRUCT_PARALLEL, HERE, now_ticks);
    if (!team)
        abort();
    region_start_body(self, threads, now_ticks);
    return team;
}

uint64_t ticks_in(const struct recorder *self, enum thread_state state)
{
    return self->ledger->ticks[state];
}
