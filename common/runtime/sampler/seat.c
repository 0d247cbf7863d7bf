#include "common/runtime/sampler/seat.h"

#include "common/base/surroundings.h"
#include "common/runtime/kernel/usage.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

FAST_THREAD_LOCAL struct seat *this_seat;

static struct {
    pthread_mutex_t lock;
    atomic_bool open;
    atomic_bool ran_short;
    bool paused;
    pthread_key_t exit_key;
    struct seat *_Atomic first;
} seats;

struct held_lock {
    sigset_t blocked;
    int cancel_state;
};

/* Any signal's handler may close the seats. */
static void lock_seats(struct held_lock *held)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGKILL); /* or signal_claim_spares() would let samples in */
    pthread_sigmask(SIG_BLOCK, &all, &held->blocked);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held->cancel_state);
    pthread_mutex_lock(&seats.lock);
}

static void unlock_seats(const struct held_lock *held)
{
    pthread_mutex_unlock(&seats.lock);
    pthread_setcancelstate(held->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &held->blocked, NULL);
}

static pid_t this_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static struct seat *create_seat(void)
{
    size_t guard_bytes = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, guard_bytes + HANDLER_STACK_BYTES + sizeof(struct seat),
                        PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    mprotect(memory, guard_bytes, PROT_NONE);
    struct seat *seat = (void *)(memory + guard_bytes + HANDLER_STACK_BYTES);
    store_init(&seat->store);
    seat->next = seats.first;
    seat->number = seat->next ? seat->next->number + 1 : 0;
    seats.first = seat;
    return seat;
}

/* The lowest-numbered free one, else a new one. */
static struct seat *take_seat(void)
{
    struct seat *chosen = NULL;
    for (struct seat *seat = seats.first; seat; seat = seat->next)
        if (!seat->taken)
            chosen = seat;
    chosen = chosen ? chosen : create_seat();
    if (chosen)
        chosen->taken = true;
    else
        seats.ran_short = true;
    return chosen;
}

static struct seat *seat_of(pid_t thread)
{
    struct seat *seat = seats.first;
    while (seat && seat->thread != thread)
        seat = seat->next;
    return seat;
}

static void arm_triggers(struct seat *seat, pid_t thread)
{
    /* A thread that was seen from outside may have gone. */
    if (seats.open && !seats.paused && !triggers_arm(&seat->triggers, thread) && errno != ESRCH &&
        errno != EINVAL)
        seats.ran_short = true;
}

static void arm(struct seat *seat, pid_t thread)
{
    seat->thread = thread;
    arm_triggers(seat, thread);
}

static void vacate(struct seat *seat)
{
    triggers_disarm(&seat->triggers);
    seat->thread = 0;
    seat->busy = seat->taken = false;
}

struct seat *seat_reserve(void)
{
    struct held_lock held;
    lock_seats(&held);
    struct seat *seat = take_seat();
    unlock_seats(&held);
    return seat;
}

void seat_release(struct seat *seat)
{
    struct held_lock held;
    lock_seats(&held);
    vacate(seat);
    unlock_seats(&held);
}

static stack_t handler_stack_of(struct seat *seat)
{
    return (stack_t){.ss_sp = (char *)seat - HANDLER_STACK_BYTES, .ss_size = HANDLER_STACK_BYTES};
}

static void leave_seat(void *occupied)
{
    struct seat *seat = occupied;
    if (this_seat != seat)
        return;
    seat->thread = 0;
    this_seat = NULL;
    stack_t current;
    /* A thread that cannot give its handler's stack back keeps the seat. */
    if (sigaltstack(NULL, &current) == 0 &&
        (current.ss_sp != handler_stack_of(seat).ss_sp ||
         sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        seat_release(seat);
}

void seat_occupy(struct seat *seat)
{
    pid_t thread = this_thread_id();
    struct held_lock held;
    if (surroundings_depth)
        *surroundings_program_mask() &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
    lock_seats(&held);
    struct seat *given = seat_of(thread);
    if (given)
        vacate(given);
    seat = seat ? seat : take_seat();
    this_seat = seat;
    if (seat) {
        /* The kernel's frame for a signal takes up to 11 KiB, which a small stack may not have. */
        stack_t current, own = handler_stack_of(seat);
        if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
            sigaltstack(&own, NULL);
        /* Many runtimes start their workers with every signal blocked. */
        if (!surroundings_depth)
            sigdelset(&held.blocked, SAMPLE_SIGNAL);
        arm(seat, thread);
    }
    unlock_seats(&held);
    pthread_setspecific(seats.exit_key, seat);
}

static void give_seat(pid_t thread)
{
    struct held_lock held;
    lock_seats(&held);
    struct seat *seat = seat_of(thread) ? NULL : take_seat();
    if (seat)
        arm(seat, thread);
    unlock_seats(&held);
}

void seats_give_to_running_threads(void)
{
    usage_visit_threads(give_seat);
}

struct seat *seat_given_to_this_thread(void)
{
    return seat_of(this_thread_id());
}

bool seats_open(void)
{
    seats.open = pthread_key_create(&seats.exit_key, leave_seat) == 0;
    return seats.open;
}

void seats_close(void)
{
    struct held_lock held;
    lock_seats(&held);
    seats.open = false;
    for (struct seat *seat = seats.first; seat; seat = seat->next)
        triggers_disarm(&seat->triggers);
    unlock_seats(&held);
}

void seats_pause(bool paused)
{
    struct held_lock held;
    lock_seats(&held);
    seats.paused = paused;
    for (struct seat *seat = seats.first; seat; seat = seat->next) {
        pid_t thread = seat->thread;
        triggers_disarm(&seat->triggers);
        if (thread)
            arm_triggers(seat, thread);
    }
    unlock_seats(&held);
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
}

struct seat *seats_first(void)
{
    return seats.first;
}

bool seats_ran_short(void)
{
    return seats.ran_short;
}
