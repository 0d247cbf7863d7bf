#include "common/sources/samples/seat.h"

#include "common/base/surroundings.h"
#include "common/core/kernel/usage.h"
#include "common/sources/samples/sample.h"
#include "common/sources/samples/seat_memory.h"
#include "common/sources/samples/signal_mask.h"
#include "common/sources/samples/signal_stack.h"

#include <errno.h>

enum { GIVEN_HASHES = 1024 };

FAST_THREAD_LOCAL struct seat *this_seat;

static struct {
    pthread_mutex_t lock; /* over the three lists' growth */
    atomic_bool open;
    atomic_bool paused;
    atomic_bool ran_short;
    pthread_key_t exit_key;
    struct seat *_Atomic first;
    struct free_link *free;
    struct seat *_Atomic given[GIVEN_HASHES];
} seats;

/* Any signal's handler may close the seats, so every lock here is taken inside one of these. */
struct quiet {
    struct cancellation cancellation;
    uint64_t blocked;
};

static void begin_quiet(struct quiet *quiet)
{
    cancellation_hold(&quiet->cancellation);
    quiet->blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
}

static void end_quiet(const struct quiet *quiet)
{
    signals_mask(SIG_SETMASK, quiet->blocked);
    cancellation_restore(&quiet->cancellation);
}

static pid_t this_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* The lowest-numbered free one, else a new one. Under the lock. */
static struct seat *take_seat(void)
{
    struct seat *seat = free_list_take(&seats.free);
    if (seat)
        return seat;
    seat = seat_memory_take();
    if (!seat) {
        seats.ran_short = true;
        return NULL;
    }
    store_init(&seat->store);
    seat->next = seats.first;
    seat->number = seat->next ? seat->next->number + 1 : 0;
    seats.first = seat;
    return seat;
}

/* Arms or disarms them, to suit the seat and the sampler as they now are. */
static void update_triggers(struct seat *seat)
{
    /* It sleeps, as a real-time thread that yields would keep the holder from running. */
    while (atomic_exchange(&seat->triggers_are_locked, true))
        nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
    pid_t thread = seats.open && !seats.paused && !seat->is_blocked ? seat->thread : 0;
    if (seat->triggers.thread != thread) {
        triggers_disarm(&seat->triggers);
        /* A thread that was seen from outside may have gone. */
        if (thread && !triggers_arm(&seat->triggers, thread) && errno != ESRCH && errno != EINVAL)
            seats.ran_short = true;
    }
    seat->triggers_are_locked = false;
}

struct weighing seat_weigh(struct seat *seat, const siginfo_t *signal,
                           const struct interrupted_code *code)
{
    struct weighing weighing = {0};
    if (!atomic_exchange(&seat->triggers_are_locked, true)) {
        weighing = triggers_weigh(&seat->triggers, signal, code);
        seat->triggers_are_locked = false;
    }
    return weighing;
}

static void assign(struct seat *seat, pid_t thread, bool is_blocked)
{
    seat->thread = thread;
    seat->is_blocked = is_blocked;
    if (is_blocked)
        seat->blocked_since_ns = cpu_time_ns(thread);
    update_triggers(seat);
}

static void vacate(struct seat *seat)
{
    assign(seat, 0, false);
    seat->busy = false;
    pthread_mutex_lock(&seats.lock);
    free_list_add(&seats.free, &seat->free_link, seat->number, seat);
    pthread_mutex_unlock(&seats.lock);
}

struct seat *seat_reserve(void)
{
    struct quiet quiet;
    begin_quiet(&quiet);
    pthread_mutex_lock(&seats.lock);
    struct seat *seat = take_seat();
    pthread_mutex_unlock(&seats.lock);
    end_quiet(&quiet);
    return seat;
}

void seat_release(struct seat *seat)
{
    struct quiet quiet;
    begin_quiet(&quiet);
    vacate(seat);
    end_quiet(&quiet);
}

static void count_blocked_time(struct seat *seat)
{
    if (seat->is_blocked && seats.open && !seats.paused)
        sample_add_unplaced(seat, excess_u64(cpu_time_ns(0), seat->blocked_since_ns));
}

void seat_note_blocked(bool is_blocked)
{
    struct quiet quiet;
    begin_quiet(&quiet);
    struct seat *seat = seat_of_this_thread();
    if (seat) {
        count_blocked_time(seat);
        assign(seat, seat->thread, is_blocked);
    }
    end_quiet(&quiet);
}

static void leave_seat(void *occupied)
{
    struct seat *seat = occupied;
    if (this_seat != seat)
        return;
    struct quiet quiet;
    begin_quiet(&quiet);
    count_blocked_time(seat);
    this_seat = NULL;
    /* A thread that cannot give its handler's stack back keeps the seat. */
    if (signal_stack_close())
        vacate(seat);
    else
        assign(seat, 0, false);
    end_quiet(&quiet);
}

/* Takes over from a seat that was given to this thread, or to one that had its id. */
static struct seat *settle_in(struct seat *reserved, pid_t thread)
{
    pthread_mutex_lock(&seats.lock);
    struct seat *given = seat_given_to(thread), *seat = reserved ? reserved : given;
    seat = seat ? seat : take_seat();
    if (given)
        assign(given, 0, false);
    if (seat)
        seat->thread = thread;
    pthread_mutex_unlock(&seats.lock);
    if (given && given != seat)
        vacate(given);
    return seat;
}

void seat_occupy(struct seat *reserved)
{
    pid_t thread = this_thread_id();
    struct quiet quiet;
    begin_quiet(&quiet);
    struct seat *seat = this_seat = settle_in(reserved, thread);
    if (seat) {
        uint64_t *mask = surroundings_depth ? surroundings_program_mask() : &quiet.blocked;
        *mask = signal_mask_adopt(signal_mask_seen(*mask));
        signal_stack_open(seat->workspace);
        assign(seat, thread, *mask & SIGNAL_BIT(SAMPLE_SIGNAL));
        pthread_setspecific(seats.exit_key, seat);
    }
    end_quiet(&quiet);
}

static void give_seat(pid_t thread)
{
    if (thread == this_thread_id())
        return;
    bool is_blocked = usage_may_block_signal(thread, SAMPLE_SIGNAL);
    struct seat *seat = take_seat();
    if (!seat)
        return;
    seat->next_given = seats.given[thread % GIVEN_HASHES];
    seats.given[thread % GIVEN_HASHES] = seat;
    assign(seat, thread, is_blocked);
}

struct seat *seat_given_to(pid_t thread)
{
    struct seat *seat = seats.given[thread % GIVEN_HASHES];
    while (seat && seat->thread != thread)
        seat = seat->next_given;
    return seat;
}

struct seat *seat_of_this_thread(void)
{
    return this_seat ? this_seat : seat_given_to(this_thread_id());
}

static void update_all(void)
{
    struct quiet quiet;
    begin_quiet(&quiet);
    for (struct seat *seat = seats.first; seat; seat = seat->next) {
        if (seat->is_blocked && seats.open)
            seat->blocked_since_ns = cpu_time_ns(seat->thread);
        update_triggers(seat);
    }
    end_quiet(&quiet);
}

bool seats_open(void)
{
    if (pthread_key_create(&seats.exit_key, leave_seat) != 0)
        return false;
    struct quiet quiet;
    begin_quiet(&quiet);
    /* No thread takes a seat of its own until the lock is free, so none gets two. */
    pthread_mutex_lock(&seats.lock);
    seats.open = true;
    struct seat *first = take_seat();
    usage_visit_threads(give_seat);
    pthread_mutex_unlock(&seats.lock);
    end_quiet(&quiet);
    seat_occupy(first);
    return true;
}

void seats_close(void)
{
    seats.open = false;
    update_all();
}

void seats_pause(bool paused)
{
    seats.paused = paused;
    update_all();
}

bool seats_are_open(void)
{
    return seats.open;
}

void seats_forget(void)
{
    pthread_mutex_init(&seats.lock, NULL);
    seats.open = seats.ran_short = seats.paused = false;
    seats.first = this_seat = NULL;
    seats.free = NULL;
    for (size_t hash = 0; hash < GIVEN_HASHES; hash++)
        if (seats.given[hash])
            seats.given[hash] = NULL;
    seat_memory_forget();
    cpu_timers_forget();
    perf_triggers_forget();
}

struct seat *seats_first(void)
{
    return seats.first;
}

bool seats_ran_short(void)
{
    return seats.ran_short;
}
