#include "common/sources/sleeps/look.h"

#include "common/base/kernel_memory.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/off_cpu.h"
#include "common/core/source_status.h"
#include "common/sources/samples/sampler.h"
#include "common/sources/sleeps/copied_stack.h"
#include "common/sources/sleeps/sleeper.h"
#include "common/sources/sleeps/watch.h"

/* A round's cost is bounded. With more threads than this, they take turns. */
enum { MOST_LOOKS = 16, MOST_PASSED = 1024 };

/* What is kept of a thread between looks. */
struct watch {
    uint64_t covered_ns; /* as of its last turn */
    uint64_t blocked_ticks;
    int64_t cpu_ns;
    bool was_asleep; /* at that CPU time. If so, the rest describes that sleep. */
    bool is_doubtful;
    uint64_t longest_wait_ns; /* for its turn, in that sleep */
    struct sleep_record *record;
};

static struct {
    struct copied_stack *workspace;
    struct watch *watches; /* by the thread's number */
    size_t watch_count;
    struct thread *main, *next;
    uint64_t slot_ns, covered_ns;           /* the latest slot, and the sum of all so far */
    uint64_t cycle_start_ns, last_start_ns; /* of this pass through the threads, and the last */
    bool is_late, has_found, main_is_asleep;
} looks;

const char *looks_open(void)
{
    looks = (__typeof__(looks)){.workspace = memory_map(sizeof *looks.workspace)};
    if (!looks.workspace)
        return "memory ran out";
    watch_open(looks.workspace);
    if (!sleepers_are_shown())
        return "the kernel hides /proc/self/task/*/syscall";
    return stack_copy_take(&looks.workspace->copy, (uintptr_t)&looks)
               ? NULL
               : "the kernel forbids process_vm_readv(), which copies a sleeping thread's stack";
}

static struct watch *watch_of(const struct thread *thread)
{
    size_t number = thread->record->number;
    if (number < looks.watch_count)
        return &looks.watches[number];
    size_t count = 2 * number + MOST_LOOKS, bytes = count * sizeof *looks.watches;
    void *watches = looks.watches
                        ? kernel_mremap(looks.watches, looks.watch_count * sizeof *looks.watches,
                                        bytes, MREMAP_MAYMOVE, NULL)
                        : memory_map(bytes);
    if (!watches || watches == MAP_FAILED)
        return NULL;
    looks.watches = watches;
    looks.watch_count = count;
    return &looks.watches[number];
}

/* The state that a sleep would count in, or THREAD_ABSENT if its place is not wanted. */
static enum thread_state state_of_sleep(const struct thread_record *thread)
{
    enum thread_state state = __atomic_load_n(&thread->ledger.state, __ATOMIC_RELAXED);
    if (state == THREAD_USEFUL && __atomic_load_n(&thread->role, __ATOMIC_RELAXED) != ROLE_OTHER)
        return THREAD_BLOCKED;
    return state_may_sleep(state) && sampling_is_open ? state : THREAD_ABSENT;
}

struct sighting {
    const struct thread *thread;
    struct kernel_thread kernel;
    struct watch *watch;
    struct sleeper sleeper;
    enum thread_state state;
};

/* A thread changes neither its stack nor its ledger without using some CPU time. */
static bool still_sleeps(const struct sighting *sighting)
{
    return scheduler_cpu_ns(sighting->kernel.cpu_clock) == sighting->watch->cpu_ns;
}

static void place_sleep(struct sighting *sighting)
{
    struct watch *watch = sighting->watch;
    struct copied_stack *space = looks.workspace;
    /* The copy comes first, so that a short sleep need not outlast the walk. */
    watch->was_asleep =
        stack_copy_take(&space->copy, sighting->sleeper.stack_pointer) && still_sleeps(sighting);
    bool is_polling = thread_is_only_polling(sighting->thread->record);
    if (watch->was_asleep) {
        copied_stack_walk(space, sighting->thread, sighting->sleeper.stack_pointer,
                          sighting->sleeper.program_counter);
        watch->was_asleep = !space->copy.has_moved || still_sleeps(sighting);
    }
    watch->is_doubtful = is_polling || (watch->was_asleep && space->walk.stack.is_in_wait);
    watch->record = watch->was_asleep
                        ? sleep_store_find(sighting->thread, sighting->state,
                                           sleeper_reason(&sighting->sleeper), &space->walk.stack)
                        : sleep_store_find(sighting->thread, sighting->state, REASON_UNKNOWN, NULL);
}

static void note_hidden(void)
{
    source_truncate(SLEEPS_SOURCE, "the kernel began to hide /proc/self/task/*/syscall, as it does "
                                   "once a process changes its user or forbids core dumps");
}

/* Where threads take turns, a sleep may go on for a whole pass after its last look. The estimate
 * allows for three deviations. */
static void allow_for_unseen_end(struct watch *watch, uint64_t weight_ns)
{
    uint64_t wait_ns = excess_u64(weight_ns, looks.slot_ns);
    if (wait_ns <= watch->longest_wait_ns)
        return;
    sleep_record_raise_chance(watch->record, watch->longest_wait_ns / 3, wait_ns / 3);
    watch->longest_wait_ns = wait_ns;
}

static void look_at(const struct thread *thread, struct watch *watch, uint64_t weight_ns)
{
    struct sighting sighting = {
        .thread = thread,
        .kernel = {__atomic_load_n(&thread->kernel.id, __ATOMIC_RELAXED),
                   __atomic_load_n(&thread->kernel.cpu_clock, __ATOMIC_RELAXED)},
        .watch = watch};
    int64_t cpu_ns = scheduler_cpu_ns(sighting.kernel.cpu_clock);
    watch->was_asleep &= cpu_ns == watch->cpu_ns;
    watch->cpu_ns = cpu_ns;
    sighting.state = state_of_sleep(thread->record);
    if (cpu_ns == UNKNOWN || sighting.state == THREAD_ABSENT)
        return;
    /* Even with no new CPU time, it may have woken and be waiting for a core. */
    enum sleeper_state found = sleeper_read(sighting.kernel.id, &sighting.sleeper);
    if (found == SLEEPER_AWAKE)
        return;
    if (watch->was_asleep && found == SLEEPER_ASLEEP) {
        sleep_record_add(watch->record, weight_ns, !watch->is_doubtful, false);
        allow_for_unseen_end(watch, weight_ns);
        /* The lines are scaled to the ledger's total, which must keep up in case of a kill. */
        if (sighting.state == THREAD_BLOCKED)
            off_cpu_check_other(&thread->record->ledger);
        return;
    }
    if (!sleep_store_enter())
        return;
    if (found == SLEEPER_HIDDEN) {
        note_hidden();
    } else {
        place_sleep(&sighting);
        watch->longest_wait_ns = 0;
        sleep_record_add(watch->record, weight_ns, !watch->is_doubtful && !looks.is_late, true);
        looks.has_found |= !watch->is_doubtful;
        looks.main_is_asleep |=
            !watch->is_doubtful &&
            __atomic_load_n(&thread->record->role, __ATOMIC_RELAXED) == ROLE_MAIN;
    }
    sleep_store_leave();
}

/* Returns whether the thread needed a look. */
static bool take_turn(const struct thread *thread)
{
    enum { NOTABLE_PART = 50 };
    struct watch *watch = watch_of(thread);
    if (!watch)
        return false;
    /* A thread that is new has been there for one pass at most. */
    uint64_t weight_ns = looks.covered_ns - max_u64(watch->covered_ns, looks.last_start_ns);
    watch->covered_ns = looks.covered_ns;
    uint64_t blocked_ticks =
        __atomic_load_n(&thread->record->ledger.ticks[THREAD_BLOCKED], __ATOMIC_RELAXED);
    looks.has_found |= !watch->was_asleep && excess_u64(blocked_ticks, watch->blocked_ticks) >
                                                 clock_ns_to_ticks(weight_ns / NOTABLE_PART);
    watch->blocked_ticks = blocked_ticks;
    if (state_of_sleep(thread->record) == THREAD_ABSENT)
        return false;
    look_at(thread, watch, weight_ns);
    return true;
}

bool looks_take(uint64_t slot_ns, bool is_late, bool is_first)
{
    if (!looks.next) {
        looks.next = threads_first();
        looks.last_start_ns = looks.cycle_start_ns;
        looks.cycle_start_ns = looks.covered_ns;
    }
    looks.slot_ns = slot_ns;
    looks.covered_ns += slot_ns;
    looks.is_late = is_late;
    looks.has_found = looks.main_is_asleep = false;
    /* The main thread never waits for its turn. */
    const struct thread *main_thread = looks.main;
    if (main_thread)
        take_turn(main_thread);
    for (int passed = 0, looked = 0; looks.next && passed < MOST_PASSED && looked < MOST_LOOKS;
         passed++, looks.next = looks.next->next) {
        if (looks.next != main_thread)
            looked += take_turn(looks.next);
        if (__atomic_load_n(&looks.next->record->role, __ATOMIC_RELAXED) == ROLE_MAIN)
            looks.main = looks.next;
    }
    /* The first round also finds the helper threads that have slept since the start-up. */
    return is_first ? looks.main_is_asleep : looks.has_found;
}

void looks_note_stop(uint64_t sure_ns, uint64_t unsure_ns)
{
    if (!sleep_store_enter())
        return;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        enum thread_state state = state_of_sleep(thread->record);
        struct sleep_record *record =
            state == THREAD_ABSENT ? NULL : sleep_store_find(thread, state, REASON_STOPPED, NULL);
        sleep_record_add(record, sure_ns, true, false);
        sleep_record_add(record, unsure_ns / 2, true, true);
    }
    sleep_store_leave();
}
