#include "common/base/descriptor_turns.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { LAPSE_NS = 100000000, MOST_WAIT_NS = 10000000, SPIN_NS = 20000, PAUSE_NS = 50000 };

enum side { PROFILER, PROGRAM, SIDE_COUNT };

/* When each open turn began, or 0. With more at once, the further ones go unprotected. */
static _Atomic uint64_t turns[SIDE_COUNT][64];

/* Until the profiler's first turn, the program's calls pay nothing. */
static atomic_bool is_in_use;

/* Of the calling thread's open turn on each side, or 0. */
static FAST_THREAD_LOCAL uint64_t own_began_ns[SIDE_COUNT];

FAST_THREAD_LOCAL bool thread_has_own_descriptors;

/* Not through libc, where a tool may have replaced the function with one that opens a file. */
static uint64_t now_ns(void)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool is_open(uint64_t began_ns, uint64_t at_ns)
{
    return began_ns && at_ns < began_ns + LAPSE_NS;
}

static struct descriptor_turn take(enum side side, uint64_t at_ns)
{
    own_began_ns[side] = at_ns;
    for (_Atomic uint64_t *slot = turns[side]; slot < turns[side] + COUNT_OF(*turns); slot++) {
        uint64_t began_ns = *slot;
        if (!is_open(began_ns, at_ns) && atomic_compare_exchange_strong(slot, &began_ns, at_ns))
            return (struct descriptor_turn){slot, at_ns, false};
    }
    own_began_ns[side] = 0;
    return (struct descriptor_turn){0};
}

/* A signal's handler cannot wait for the code that it has interrupted. */
static bool others_have_turn(enum side side, uint64_t at_ns)
{
    for (size_t index = 0; index < COUNT_OF(*turns); index++) {
        uint64_t began_ns = turns[side][index];
        if (is_open(began_ns, at_ns) && began_ns != own_began_ns[side])
            return true;
    }
    return false;
}

/* Returns whether the side's turns have ended. */
static bool await(enum side side, uint64_t since_ns, uint64_t most_ns)
{
    for (uint64_t at_ns = since_ns; others_have_turn(side, at_ns); at_ns = now_ns()) {
        if (at_ns - since_ns >= most_ns)
            return false;
        if (at_ns - since_ns < SPIN_NS)
            continue;
        int program_errno = errno;
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        errno = program_errno;
    }
    return true;
}

static bool needs_no_turn(uint64_t at_ns)
{
    return thread_has_own_descriptors || is_open(own_began_ns[PROFILER], at_ns);
}

/* It keeps its turn while it waits, or a loop of opens could shut it out. */
static struct descriptor_turn take_for_profiler(uint64_t most_ns)
{
    if (!is_in_use)
        is_in_use = true;
    uint64_t at_ns = now_ns();
    if (needs_no_turn(at_ns))
        return (struct descriptor_turn){.is_clear = true};
    struct descriptor_turn turn = take(PROFILER, at_ns);
    turn.is_clear = await(PROGRAM, at_ns, most_ns);
    return turn;
}

struct descriptor_turn descriptor_turn_wait(void)
{
    return take_for_profiler(MOST_WAIT_NS);
}

struct descriptor_turn descriptor_turn_try(void)
{
    return take_for_profiler(SPIN_NS);
}

struct descriptor_turn descriptor_turn_for_program(void)
{
    uint64_t since_ns = is_in_use ? now_ns() : 0;
    if (!since_ns || needs_no_turn(since_ns))
        return (struct descriptor_turn){.is_clear = true};
    for (uint64_t at_ns = since_ns;; at_ns = now_ns()) {
        struct descriptor_turn turn = take(PROGRAM, at_ns);
        turn.is_clear = !others_have_turn(PROFILER, at_ns);
        if (turn.is_clear || at_ns - since_ns >= LAPSE_NS)
            return turn;
        descriptor_turn_end(&turn);
        await(PROFILER, at_ns, LAPSE_NS - (at_ns - since_ns));
    }
}

void descriptor_turn_end(const struct descriptor_turn *turn)
{
    if (!turn->slot)
        return;
    /* If it has lapsed, the slot may be another's. */
    atomic_compare_exchange_strong(turn->slot, &(uint64_t){turn->began_ns}, 0);
    own_began_ns[turn->slot < turns[PROGRAM] ? PROFILER : PROGRAM] = 0;
}
