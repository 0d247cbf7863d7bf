#include "common/core/off_cpu.h"

#include "common/base/descriptor_turns.h"
#include "common/core/kernel/scheduler.h"

#include <errno.h>

/* The time from one check to the next, in units of a check's cost, which is about 0.2 us. */
enum { LEAST_WINDOW_CHECKS = 64, MOST_WINDOW_CHECKS = 1024, WINDOW_GROWTH = 8 };

/* A thread that keeps its CPU is steady, and gets a longer window. A short time off the CPU may
 * then go to the wrong state. To keep that rare, a thread is steady again only after it has run for
 * many times as long as it was off. */
enum { STEADY_WINDOWS = 8, MOST_WINDOWS_TO_BE_STEADY = 8192 };
enum { STEADY_PER_SLEEP = 1024, STEADY_PER_PREEMPTION = 64 };

/* Telling sleep from the wait for a core after it costs about 20 checks. A thread that never sleeps
 * needs that too, but seldom: its preempted time includes a hypervisor's pauses, which the kernel
 * does not count as waiting, and a large sum of those would hide the waits after later sleeps. */
enum { WINDOWS_PER_SETTLEMENT = 16, WINDOWS_PER_SETTLEMENT_AWAKE = 1024 };

enum { WINDOWS_TO_BE_STALE = 64, WINDOWS_TO_BE_LEFT = 1024 };

/* Less than this may be the jitter between the two clocks. It is kept for the next check. */
enum { LEAST_OFF_NS = 2000 };

__extension__ typedef unsigned __int128 wide;

static uint64_t least_window_ticks, most_window_ticks;

off_cpu_listener_function *_Atomic off_cpu_listener;

void off_cpu_open(void)
{
    enum { TRIES = 8, LEAST_COST_READS = 16 };
    int program_errno = errno;
    uint64_t cost_ticks = UINT64_MAX;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t before_ticks = clock_real_ticks();
        scheduler_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
        cost_ticks = min_u64(cost_ticks, clock_real_ticks() - before_ticks);
    }
    cost_ticks = max_u64(cost_ticks, LEAST_COST_READS * clock_traits.read_cost_ticks);
    least_window_ticks = LEAST_WINDOW_CHECKS * cost_ticks;
    most_window_ticks = MOST_WINDOW_CHECKS * cost_ticks;
    errno = program_errno;
}

static uint64_t load(const uint64_t *field)
{
    return __atomic_load_n(field, __ATOMIC_RELAXED);
}

static void store(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELAXED);
}

enum holder { HELD_BY_NONE, HELD_BY_OWNERS_CHECK, HELD_OTHERWISE };

static bool try_lock(struct ledger *ledger, enum holder holder)
{
    return __atomic_compare_exchange_n(&ledger->off_cpu.holder, &(uint8_t){HELD_BY_NONE}, holder,
                                       false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* By a jump out of a signal handler. */
static bool was_left_locked(const struct off_cpu_record *off, uint64_t now_ticks)
{
    return __atomic_load_n(&off->holder, __ATOMIC_RELAXED) == HELD_BY_OWNERS_CHECK &&
           excess_u64(now_ticks, off->locked_ticks) >= WINDOWS_TO_BE_LEFT * most_window_ticks;
}

/* Bounded, since a signal handler may have interrupted the holder, or jumped out of it. */
static void lock(struct ledger *ledger)
{
    enum { PAUSE_NS = 50000, MOST_PAUSES = 2000 };
    for (int pause = 0; !try_lock(ledger, HELD_OTHERWISE) && pause < MOST_PAUSES; pause++)
        scheduler_pause(PAUSE_NS);
}

static void unlock(struct ledger *ledger)
{
    __atomic_store_n(&ledger->off_cpu.holder, HELD_BY_NONE, __ATOMIC_RELEASE);
}

static void add_part(struct ledger *ledger, enum thread_state part, uint64_t ticks)
{
    store(&ledger->ticks[part], ledger->ticks[part] + ticks);
}

/* Returns how much there was to take. */
static uint64_t take_part(struct ledger *ledger, enum thread_state part, uint64_t ticks)
{
    ticks = min_u64(ticks, ledger->ticks[part]);
    store(&ledger->ticks[part], ledger->ticks[part] - ticks);
    return ticks;
}

static void add_cpu_wait(struct ledger *ledger, int state, uint64_t ticks)
{
    if (state == THREAD_USEFUL)
        add_part(ledger, THREAD_CPU_WAIT, ticks);
    else
        ledger->off_cpu.cpu_wait_ticks[state] += ticks;
}

/* Time around a sleep counts as blocked until it is settled. */
static void add_off_time(struct ledger *ledger, int state, uint64_t ticks, bool has_slept)
{
    if (has_slept) {
        ledger->off_cpu.unsettled_ticks[state] += ticks;
        add_part(ledger, THREAD_BLOCKED, state == THREAD_USEFUL ? ticks : 0);
    } else {
        ledger->off_cpu.preempted_ticks += ticks;
        add_cpu_wait(ledger, state, ticks);
    }
}

static uint64_t sum_of(const uint64_t ticks[TIME_STATE_COUNT])
{
    uint64_t sum = 0;
    for (int state = 0; state < TIME_STATE_COUNT; state++)
        sum += ticks[state];
    return sum;
}

/* Of the kernel's sum of waits for a core, what preemptions do not explain came after sleeps. */
static void settle(struct ledger *ledger, uint64_t now_ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    int64_t queued_ns = scheduler_is_brief(scheduler_cpu_ns(off->cpu_clock))
                            ? off->queued_ns
                            : scheduler_queued_ns(off->thread);
    bool is_known = queued_ns != UNKNOWN && off->queued_ns != UNKNOWN;
    uint64_t unsettled_ticks = sum_of(off->unsettled_ticks), woken_ticks = 0;
    if (is_known && unsettled_ticks) {
        uint64_t queued_ticks =
            clock_ns_to_ticks(excess_u64((uint64_t)queued_ns, (uint64_t)off->queued_ns));
        woken_ticks = min_u64(excess_u64(queued_ticks, off->preempted_ticks), unsettled_ticks);
    }
    if (!is_known)
        add_part(ledger, THREAD_UNKNOWN,
                 take_part(ledger, THREAD_BLOCKED, off->unsettled_ticks[THREAD_USEFUL]));
    for (int state = 0; state < TIME_STATE_COUNT && unsettled_ticks; state++) {
        uint64_t ticks =
            (uint64_t)((wide)woken_ticks * off->unsettled_ticks[state] / unsettled_ticks);
        add_cpu_wait(ledger, state,
                     state == THREAD_USEFUL ? take_part(ledger, THREAD_BLOCKED, ticks) : ticks);
        off->unsettled_ticks[state] = 0;
    }
    off->queued_ns = queued_ns;
    off->preempted_ticks = 0;
    off->settled_ticks = now_ticks;
}

/* The time since the last check: the interval that is open, and what came before it. */
struct window {
    int last_state;
    uint64_t last_ticks;
    uint64_t earlier_ticks;
    uint64_t earlier_by_state[TIME_STATE_COUNT]; /* only a guide, as estimates move time too */
};

static struct window close_window(struct ledger *ledger, uint64_t now_ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    uint64_t all_ticks = excess_u64(now_ticks, off->checked_ticks);
    uint64_t open_ticks = excess_u64(now_ticks, load(&ledger->since_ticks));
    struct window window = {(int)load(&ledger->state), min_u64(open_ticks, all_ticks),
                            .earlier_ticks = excess_u64(all_ticks, open_ticks)};
    for (int state = 0; state < TIME_STATE_COUNT; state++) {
        uint64_t ticks = load(&ledger->ticks[state]);
        if (!state_is_off_cpu(state))
            window.earlier_by_state[state] = excess_u64(ticks, off->ticks_at_check[state]);
        off->ticks_at_check[state] = ticks + (state == window.last_state ? open_ticks : 0);
    }
    store(&off->checked_ticks, now_ticks);
    return window;
}

/* If the earlier part is too short to hold the time, the open interval was off the CPU. Otherwise
 * the time came in short stretches, which runtimes make as they wait and programs seldom do. */
static void divide_off_time(struct ledger *ledger, struct window *window, uint64_t ticks,
                            bool has_slept)
{
    if (window->last_state >= TIME_STATE_COUNT)
        return;
    if (ticks > window->earlier_ticks) {
        uint64_t taken_ticks = min_u64(ticks, window->last_ticks);
        add_off_time(ledger, window->last_state, taken_ticks, has_slept);
        ticks = min_u64(ticks - taken_ticks, window->earlier_ticks);
    } else {
        window->earlier_by_state[window->last_state] += window->last_ticks;
    }
    _Static_assert(THREAD_USEFUL == 0, "useful work comes last");
    for (int state = TIME_STATE_COUNT - 1; state >= 0; state--) {
        uint64_t taken_ticks = min_u64(ticks, window->earlier_by_state[state]);
        add_off_time(ledger, state, taken_ticks, has_slept);
        ticks -= taken_ticks;
    }
}

static bool note_sleeps(struct off_cpu_record *off)
{
    bool is_owner = off->thread == this_thread_id();
    struct sleeps sleeps = is_owner ? scheduler_own_sleeps() : scheduler_sleeps(off->thread);
    bool has_slept = off->is_asleep || sleeps.count == UNKNOWN || sleeps.count != off->sleeps;
    off->sleeps = sleeps.count;
    off->is_asleep = sleeps.is_asleep;
    return has_slept;
}

/* Takes the time off the CPU that is new, but for what may lie in the last `later_ticks`. */
static uint64_t take_off_ticks(struct off_cpu_record *off, int64_t off_ns, uint64_t later_ticks)
{
    if (off_ns - off->off_ns < LEAST_OFF_NS)
        return 0;
    uint64_t new_ns = (uint64_t)(off_ns - off->off_ns), ticks = clock_ns_to_ticks(new_ns);
    later_ticks = min_u64(later_ticks, ticks);
    off->off_ns = off_ns - (int64_t)((wide)new_ns * later_ticks / max_u64(ticks, 1));
    return ticks - later_ticks;
}

/* Returns the time off the CPU that it found. */
static uint64_t compare_clocks(struct ledger *ledger, uint64_t now_ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    /* In this order, a delay between the two can only put time off until the next check. */
    int64_t real_ns = (int64_t)clock_read_ns(CLOCK_MONOTONIC_RAW);
    uint64_t later_ticks = excess_u64(clock_ticks(), now_ticks);
    int64_t cpu_ns = scheduler_cpu_ns(off->cpu_clock);
    struct window window = close_window(ledger, now_ticks);
    if (cpu_ns == UNKNOWN) {
        add_part(ledger, THREAD_UNKNOWN,
                 window.earlier_by_state[THREAD_USEFUL] +
                     (window.last_state == THREAD_USEFUL ? window.last_ticks : 0));
        return 0;
    }
    uint64_t ticks = take_off_ticks(off, real_ns - cpu_ns, later_ticks);
    if (ticks)
        divide_off_time(ledger, &window, ticks, note_sleeps(off));
    return ticks;
}

static void tell_listener(struct ledger *ledger, const struct off_cpu_reading *earlier,
                          uint64_t now_ticks)
{
    uint64_t listen_ticks = load(&ledger->listen_ticks);
    off_cpu_listener_function *listener =
        listen_ticks && now_ticks >= listen_ticks ? off_cpu_listener : NULL;
    if (listener)
        listener(ledger, earlier, now_ticks);
}

static uint64_t check(struct ledger *ledger, uint64_t now_ticks)
{
    struct off_cpu_reading earlier = off_cpu_read(ledger);
    uint64_t ticks = compare_clocks(ledger, now_ticks);
    tell_listener(ledger, &earlier, now_ticks);
    return ticks;
}

static bool is_worth_settling(const struct off_cpu_record *off, uint64_t now_ticks)
{
    uint64_t unsettled_ticks = sum_of(off->unsettled_ticks);
    uint64_t windows = unsettled_ticks ? WINDOWS_PER_SETTLEMENT : WINDOWS_PER_SETTLEMENT_AWAKE;
    return excess_u64(now_ticks, off->settled_ticks) >= windows * most_window_ticks &&
           off->preempted_ticks + unsettled_ticks >= most_window_ticks;
}

/* After a check that found `off_ticks`. */
static void choose_window(struct off_cpu_record *off, uint64_t off_ticks, bool has_slept,
                          uint64_t now_ticks)
{
    uint64_t delay_ticks = off_ticks * (has_slept ? STEADY_PER_SLEEP : STEADY_PER_PREEMPTION);
    off->steady_from_ticks = min_u64(max_u64(off->steady_from_ticks, now_ticks) + delay_ticks,
                                     now_ticks + MOST_WINDOWS_TO_BE_STEADY * most_window_ticks);
    if (off_ticks >= least_window_ticks / 2)
        off->window_ticks = least_window_ticks;
    else if (off->steady_from_ticks == now_ticks)
        off->window_ticks = STEADY_WINDOWS * most_window_ticks;
    else
        off->window_ticks =
            min_u64(off->window_ticks + off->window_ticks / WINDOW_GROWTH, most_window_ticks);
}

void off_cpu_check(struct ledger *ledger, uint64_t now_ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    if (!try_lock(ledger, HELD_BY_OWNERS_CHECK) && !was_left_locked(off, now_ticks))
        return;
    off->locked_ticks = now_ticks;
    int program_errno = errno;
    if (off->is_measuring) {
        now_ticks = max_u64(now_ticks, off->checked_ticks);
        int64_t earlier_sleeps = off->sleeps;
        uint64_t ticks = check(ledger, now_ticks);
        choose_window(off, ticks, off->sleeps != earlier_sleeps || off->sleeps == UNKNOWN,
                      now_ticks);
        if (is_worth_settling(off, now_ticks)) {
            DESCRIPTOR_TURN(try);
            if (turn.is_clear)
                settle(ledger, now_ticks);
        }
    } else {
        struct off_cpu_reading earlier = off_cpu_read(ledger);
        tell_listener(ledger, &earlier, now_ticks);
    }
    store(&ledger->check_ticks, off->is_measuring ? now_ticks + off->window_ticks : UINT64_MAX);
    errno = program_errno;
    unlock(ledger);
}

void off_cpu_check_other(struct ledger *ledger)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    if (!try_lock(ledger, HELD_OTHERWISE))
        return;
    int program_errno = errno;
    uint64_t now_ticks = clock_ticks();
    if (off->is_measuring &&
        excess_u64(now_ticks, off->checked_ticks) >= WINDOWS_TO_BE_STALE * most_window_ticks) {
        check(ledger, now_ticks);
        /* The kernel adds a wait for a core to its sum only once that is over. */
        if (off->is_asleep && is_worth_settling(off, now_ticks))
            settle(ledger, now_ticks);
    }
    errno = program_errno;
    unlock(ledger);
}

void off_cpu_start(struct ledger *ledger, struct kernel_thread thread)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    int program_errno = errno;
    lock(ledger);
    bool is_new =
        off->thread != thread.id && scheduler_is_brief(scheduler_cpu_ns(thread.cpu_clock));
    __atomic_store_n(&off->thread, thread.id, __ATOMIC_RELAXED);
    off->cpu_clock = thread.cpu_clock;
    off->queued_ns = is_new ? 0 : scheduler_queued_ns(thread.id);
    note_sleeps(off);
    int64_t cpu_ns = scheduler_cpu_ns(thread.cpu_clock);
    off->off_ns = (int64_t)clock_read_ns(CLOCK_MONOTONIC_RAW) - cpu_ns;
    close_window(ledger, clock_ticks());
    off->settled_ticks = off->checked_ticks;
    off->window_ticks = least_window_ticks;
    if (!off->steady_from_ticks)
        off->steady_from_ticks = off->checked_ticks + MOST_WINDOWS_TO_BE_STEADY * most_window_ticks;
    off->is_measuring = true;
    store(&ledger->check_ticks, off->checked_ticks + off->window_ticks);
    unlock(ledger);
    errno = program_errno;
}

void off_cpu_stop(struct ledger *ledger)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    int program_errno = errno;
    lock(ledger);
    if (off->is_measuring) {
        check(ledger, clock_ticks());
        if (sum_of(off->unsettled_ticks))
            settle(ledger, off->checked_ticks);
    }
    off->preempted_ticks = 0;
    off->is_measuring = false;
    unlock(ledger);
    errno = program_errno;
}

void off_cpu_add_earlier(struct ledger *ledger, uint64_t ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    int program_errno = errno;
    lock(ledger);
    off->ticks_at_check[THREAD_USEFUL] += ticks;
    int64_t cpu_ns = scheduler_cpu_ns(off->cpu_clock);
    uint64_t off_ticks =
        cpu_ns == UNKNOWN ? ticks : excess_u64(ticks, clock_ns_to_ticks((uint64_t)cpu_ns));
    if (cpu_ns == UNKNOWN || off->queued_ns == UNKNOWN) {
        add_part(ledger, THREAD_UNKNOWN, off_ticks);
    } else {
        uint64_t queued_ticks = min_u64(clock_ns_to_ticks((uint64_t)off->queued_ns), off_ticks);
        add_part(ledger, THREAD_CPU_WAIT, queued_ticks);
        add_part(ledger, THREAD_BLOCKED, off_ticks - queued_ticks);
    }
    unlock(ledger);
    errno = program_errno;
}

void off_cpu_move(struct ledger *ledger, struct off_cpu_mark since, enum thread_state to,
                  uint64_t ticks)
{
    struct off_cpu_record *off = &ledger->off_cpu;
    int program_errno = errno;
    lock(ledger);
    for (int part = THREAD_BLOCKED; state_is_off_cpu(part); part++) {
        uint64_t grown_ticks = excess_u64(ledger->ticks[part], since.ticks[part - THREAD_BLOCKED]);
        uint64_t taken_ticks = take_part(ledger, part, min_u64(ticks, grown_ticks));
        ticks -= taken_ticks;
        if (part == THREAD_CPU_WAIT)
            add_cpu_wait(ledger, to, taken_ticks);
        if (part == THREAD_BLOCKED) {
            taken_ticks = min_u64(taken_ticks, off->unsettled_ticks[THREAD_USEFUL]);
            off->unsettled_ticks[THREAD_USEFUL] -= taken_ticks;
            off->unsettled_ticks[to] += taken_ticks;
        }
    }
    unlock(ledger);
    errno = program_errno;
}
