#include "common/sources/samples/own_stack.h"

#include "common/base/hash.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/thread.h"
#include "common/sources/openmp/source.h"
#include "common/sources/python/sites.h"
#include "common/sources/samples/sampler.h"
#include "common/sources/samples/stack_memo.h"

#include <errno.h>

/* Of one thread. Further ones have no stack. */
enum { MOST_CALLERS = 16384 };

/* Walks at regions take this part of a thread's time at most, after this many at once. */
enum { ELAPSED_PER_REGION_WALK = 2000, REGION_WALKS_AT_ONCE = 64 };

bool callers_are_exact;

/* Only the pages that are touched cost memory. */
struct own_stacks {
    struct record_table callers;
    uint64_t paid_until_ticks; /* for the walks at regions so far */
    uint64_t advance_ticks;    /* how far that may be ahead of the clock */
    struct sample_store store; /* with the workspace, for a thread that has no sampler */
    struct stack_memos memos;
    struct sampler_workspace workspace;
};

struct search {
    struct registers registers;
    struct memo_key key;
    struct frame_record root;
    const struct site_label *site; /* NULL for a region */
    enum site_kind kind;

    struct frame_record frame;
    struct caller_record *record;
    bool was_new; /* it got a record or a memo */
};

/* Memory is mapped for many threads at once, since a mapping for each would lower the number of
 * threads that the program can start. */
static struct batch {
    _Atomic size_t taken;
    size_t count;
    struct own_stacks items[];
} * _Atomic latest_batch;

/* Zeroed. NULL when out of memory. */
static struct own_stacks *allocate(void)
{
    enum { MOST_IN_BATCH = 64 };
    struct batch *batch = latest_batch;
    size_t index = batch ? batch->taken++ : 0;
    if (batch && index < batch->count)
        return &batch->items[index];
    size_t count = batch ? min_u64(2 * batch->count, MOST_IN_BATCH) : 1;
    batch = memory_map_stack(sizeof *batch + count * sizeof *batch->items);
    if (!batch)
        return NULL;
    batch->taken = 1;
    batch->count = count;
    latest_batch = batch;
    return batch->items;
}

static struct own_stacks *open_own_stacks(void)
{
    struct own_stacks *own = SOURCE_DATA(this_thread, samples);
    if (!own && (own = allocate())) {
        record_table_init(&own->callers);
        store_init(&own->store);
        SOURCE_DATA(this_thread, samples) = own;
    }
    return own;
}

static struct caller_record *claim_caller(struct own_stacks *own, const struct search *search,
                                          uint64_t stack, uint32_t limit)
{
    uint64_t key = hash_add(stack, (uintptr_t)search->site) | 1;
    struct caller_record *record =
        record_table_claim(&own->callers, key, RECORD_CALLER, sizeof *record, limit);
    if (record && !record->label.name[0])
        *record =
            (struct caller_record){.label = *search->site, .stack = stack, .kind = search->kind};
    return record;
}

static void walk_with(struct search *search, struct own_stacks *own,
                      struct sampler_workspace *workspace, struct sample_store *store)
{
    struct call_stack *stack = &workspace->stack;
    struct walk walk;
    walk.registers = search->registers;
    walk_begin(&walk, &workspace->cache);
    call_stack_collect(stack, &walk, REACH_THREAD_START);
    size_t frame_count = stack->outer;

    if (!search->site || !call_stack_end_at_place(stack, search->site->place))
        call_stack_end_at_call(stack, search->site && search->kind == SITE_MPI);
    call_stack_drop_start(stack);
    search->frame = call_stack_store(stack, search->root, store);
    if (search->frame.stack != NO_STACK && !store_frame(store, &search->frame))
        search->frame = (struct frame_record){0};
    uint32_t known_callers = own->callers.by_key.count;
    if (search->site)
        search->record = claim_caller(own, search, search->frame.stack, MOST_CALLERS);
    if (search->site && !search->record)
        search->record = claim_caller(own, search, NO_STACK, UINT32_MAX);
    /* The many paths of a start-up, which come once, would use up the room for memos. */
    search->was_new = own->callers.by_key.count > known_callers;
    if (search->was_new)
        return;
    stack->outer = frame_count;
    walk.registers = search->registers;
    walk_begin(&walk, &workspace->cache);
    struct stack_memo *memo = stack_memos_draft(&own->memos, search->key, stack, &walk);
    if (!memo)
        return;
    if (search->site)
        memo->record = search->record;
    else
        memo->frame = search->frame;
    stack_memos_add(&own->memos, memo);
    search->was_new = true;
}

/* The sampler's caches are warm, and its store has most of the frames. */
static void walk_blocked(void *argument)
{
    struct own_stacks *own = open_own_stacks();
    struct sampler *sampler = this_sampler;
    if (own && sampler && !atomic_exchange(&sampler->busy, true)) {
        walk_with(argument, own, sampler->workspace, &sampler->store);
        sampler->busy = false;
    } else if (own) {
        walk_with(argument, own, &own->workspace, &own->store);
    }
}

/* A handler that jumped out of a walk would leave the sampler busy. */
ALWAYS_INLINE void walk_from_here(struct search *search)
{
    int program_errno = errno;
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    registers_from_here(&search->registers);
    alternate_stack_run_quick(walk_blocked, search);
    signals_mask(SIG_SETMASK, blocked);
    errno = program_errno;
}

static const struct stack_memo *recall(const struct memo_key *key)
{
    const struct own_stacks *own = SOURCE_DATA(this_thread, samples);
    return own ? stack_memos_find(&own->memos, key) : NULL;
}

__attribute__((noinline)) struct site_stack own_stack_of_site(const struct site_label *site,
                                                              enum site_kind kind)
{
    struct frame_record root = openmp_opened_by(this_thread);
    int program_errno = errno;
    struct memo_key key = {site, (uintptr_t)__builtin_frame_address(0), root.stack,
                           python_hash_of_callers(kind == SITE_MPI, site->place.module)};
    errno = program_errno;
    const struct stack_memo *memo = recall(&key);
    if (memo)
        return (struct site_stack){memo->record, false};
    struct search search = {.key = key, .root = root, .site = site, .kind = kind};
    walk_from_here(&search);
    return (struct site_stack){search.record, search.was_new};
}

static void pay_for_walk(struct own_stacks *own, uint64_t start_ticks)
{
    uint64_t cost_ticks = own_stack_cost_ticks(start_ticks) * ELAPSED_PER_REGION_WALK;
    own->paid_until_ticks = max_u64(own->paid_until_ticks, start_ticks) + cost_ticks;
    own->advance_ticks = REGION_WALKS_AT_ONCE * cost_ticks;
}

ALWAYS_INLINE struct frame_record search_for_region(const struct memo_key *key,
                                                    const struct frame_record *root)
{
    struct own_stacks *own = SOURCE_DATA(this_thread, samples);
    uint64_t start_ticks = clock_ticks();
    if (own && !callers_are_exact && own->paid_until_ticks > start_ticks + own->advance_ticks)
        return (struct frame_record){0};
    struct search search = {.key = *key, .root = *root};
    walk_from_here(&search);
    if (own && !search.was_new)
        pay_for_walk(own, start_ticks);
    return search.frame;
}

__attribute__((noinline)) void own_stack_of_region(const void *address,
                                                   const struct frame_record *root,
                                                   struct frame_record *frame)
{
    struct memo_key key = {address, (uintptr_t)__builtin_frame_address(0), root->stack, 0};
    const struct stack_memo *memo = LIKELY(this_thread) ? recall(&key) : NULL;
    if (LIKELY(memo))
        *frame = memo->frame;
    else
        *frame = this_thread ? search_for_region(&key, root) : (struct frame_record){0};
}

uint64_t own_stack_cost_ticks(uint64_t start_ticks)
{
    enum { MOST_READS = 10000, UNSEEN_READS = 4 };
    uint64_t read_ticks = clock_traits.read_cost_ticks;
    return min_u64(excess_u64(clock_ticks(), start_ticks), MOST_READS * read_ticks) +
           UNSEEN_READS * read_ticks;
}
