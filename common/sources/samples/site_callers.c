#include "common/sources/samples/site_callers.h"

#include "common/base/hash.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/sources/samples/own_stack.h"

enum {
    STRETCH_PER_COST = 1000,
    /* With this many, the shares are within a few points, so more would be waste. */
    STRETCHES_PER_SITE = 256,
    COSTS_AVERAGED = 8,
    /* Of a site. A new path is slow once, which says nothing of what later stacks will cost. */
    MOST_FREE_WALKS = 16,
    /* All of these are seen, so a wrapper's callers are known even if they take no time. */
    FIRST_CALLS = 8,
};

static uint64_t begin_stretch(struct caller_sampling *sampling, uint64_t site_ticks, uint64_t calls)
{
    uint64_t ticks =
        max_u64(site_ticks / STRETCHES_PER_SITE, STRETCH_PER_COST * sampling->cost_ticks) + 1;
    if (calls < FIRST_CALLS)
        ticks = 1;
    sampling->start_ticks = sampling->end_ticks;
    sampling->end_ticks += ticks;
    return sampling->start_ticks + 1 + hash_add(site_ticks, clock_ticks()) % ticks;
}

uint64_t site_callers_add(const struct site_label *site, const struct timing *timing,
                          struct caller_sampling *sampling, enum site_kind kind)
{
    /* The call may have forked. A reset takes the time so far off a call that is open. */
    uint64_t site_ticks = timing->ticks;
    if (!this_thread || (int64_t)site_ticks < 0)
        return 0;
    uint64_t start_ticks = clock_ticks();
    struct site_stack stack = own_stack_of_site(site, kind);
    sampling->end_ticks = max_u64(sampling->end_ticks, site_ticks);
    if (stack.record)
        stack.record->ticks += excess_u64(sampling->end_ticks, sampling->start_ticks);
    if (callers_are_exact) {
        uint64_t calls = excess_u64(timing->calls, sampling->calls);
        if (stack.record) {
            stack.record->calls += calls;
            stack.record->timed_calls += excess_u64(timing->timed_calls, sampling->timed_calls);
        }
        *sampling = (struct caller_sampling){site_ticks, site_ticks, .calls = timing->calls,
                                             .timed_calls = timing->timed_calls};
        return 0;
    }
    bool is_free = stack.was_new && sampling->new_paths++ < MOST_FREE_WALKS;
    uint64_t cost_ticks = own_stack_cost_ticks(is_free ? clock_ticks() : start_ticks);
    sampling->cost_ticks =
        ((COSTS_AVERAGED - 1) * sampling->cost_ticks + cost_ticks) / COSTS_AVERAGED;
    return begin_stretch(sampling, site_ticks, timing->calls);
}

static void set_aside(void *record)
{
    struct caller_record *caller = record;
    if (caller->kind != SITE_IO)
        return;
    caller->before_init_ticks += caller->ticks;
    caller->ticks = 0;
}

void site_callers_begin_run(void)
{
    state_file_visit(RECORD_CALLER, set_aside);
}

static void reset(void *record)
{
    struct caller_record *caller = record;
    caller->calls = caller->timed_calls = caller->ticks = caller->before_init_ticks = 0;
}

void site_callers_reset(void)
{
    state_file_visit(RECORD_CALLER, reset);
}
