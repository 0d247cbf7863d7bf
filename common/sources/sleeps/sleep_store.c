#include "common/sources/sleeps/sleep_store.h"

#include "common/base/hash.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/state_file.h"
#include "common/sources/openmp/source.h"

#include <stdatomic.h>

static struct sample_store stacks;
static struct record_table sleeps;
static atomic_uint holds;
static atomic_bool is_in_use;

void sleep_store_open(void)
{
    store_init(&stacks);
    record_table_init(&sleeps);
    holds = 0;
    is_in_use = false;
}

bool sleep_store_enter(void)
{
    if (atomic_exchange(&is_in_use, true))
        return false;
    bool is_held = holds > 0;
    is_in_use = !is_held;
    return !is_held;
}

void sleep_store_leave(void)
{
    is_in_use = false;
}

void sleep_store_hold(void)
{
    holds++;
    /* The monitor may be waiting for a lock of the loader's that the caller has. */
    scheduler_pause_while(&is_in_use);
}

void sleep_store_release(void)
{
    holds--;
}

void sleep_stack_collect(struct sleep_stack *stack, struct walk *walk)
{
    struct call_stack *frames = &stack->frames;
    call_stack_collect(frames, walk, REACH_THREAD_START);
    bool is_in_mpi = call_stack_has_owner(frames, OWNER_MPI_WRAPPERS);
    enum code_owner owner = call_stack_owner(frames);
    stack->is_in_wait = is_in_mpi || owner == OWNER_OPENMP;
    call_stack_end_at_call(frames, is_in_mpi);
    call_stack_drop_start(frames);
}

static uint64_t store_stack(const struct thread *thread, const struct call_stack *frames)
{
    if (frames->inner == frames->outer)
        return NO_STACK;
    struct frame_record frame = call_stack_store(frames, openmp_opened_by(thread), &stacks);
    return frame.stack != NO_STACK && store_frame(&stacks, &frame) ? frame.stack : NO_STACK;
}

static struct sleep_record *find_or_add(const struct sleep_record *wanted, uint32_t limit)
{
    uint64_t key = hash_add(hash_add(0, wanted->stack), wanted->named_region);
    key = hash_add(hash_add(hash_add(key, wanted->thread), wanted->state), wanted->reason) | 1;
    struct sleep_record *record =
        record_table_claim(&sleeps, key, RECORD_SLEEP, sizeof *record, limit);
    if (record && record->state != wanted->state)
        *record = *wanted;
    return record;
}

struct sleep_record *sleep_store_find(const struct thread *thread, enum thread_state state,
                                      enum sleep_reason reason, const struct sleep_stack *stack)
{
    struct sleep_record wanted = {
        .stack = stack ? store_stack(thread, &stack->frames) : NO_STACK,
        .named_region = __atomic_load_n(&thread->named_region, __ATOMIC_RELAXED),
        .thread = thread->record->number,
        .state = (uint16_t)state,
        .reason = (uint16_t)reason,
    };
    struct sleep_record *record = find_or_add(&wanted, MOST_STORED);
    wanted.stack = NO_STACK;
    return record ? record : find_or_add(&wanted, UINT32_MAX);
}

void sleep_record_raise_chance(struct sleep_record *record, uint64_t from_ns, uint64_t to_ns)
{
    enum { NS_PER_US = 1000 };
    uint64_t from_us = from_ns / NS_PER_US, to_us = to_ns / NS_PER_US;
    if (record)
        __atomic_fetch_add(&record->weight.variance_us2, to_us * to_us - from_us * from_us,
                           __ATOMIC_RELAXED);
}

void sleep_record_add(struct sleep_record *record, uint64_t ns, bool is_sure, bool is_chance)
{
    if (!record)
        return;
    struct sleep_weight *weight = &record->weight;
    __atomic_fetch_add(is_sure ? &weight->sure_ns : &weight->doubtful_ns, ns, __ATOMIC_RELAXED);
    if (is_chance)
        sleep_record_raise_chance(record, 0, ns);
}

static void reset_record(void *record)
{
    struct sleep_weight *weight = &((struct sleep_record *)record)->weight;
    __atomic_store_n(&weight->sure_ns, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&weight->doubtful_ns, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&weight->variance_us2, 0, __ATOMIC_RELAXED);
}

void sleep_store_reset(void)
{
    sleep_store_hold();
    state_file_visit(RECORD_SLEEP, reset_record);
    sleep_store_release();
}
