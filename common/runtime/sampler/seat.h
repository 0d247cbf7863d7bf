/* What the sampler keeps for each thread. A thread that exits leaves its seat to the next. */
#ifndef MPIPROF_RUNTIME_SAMPLER_SEAT_H
#define MPIPROF_RUNTIME_SAMPLER_SEAT_H

#include "common/runtime/sampler/call_stack.h"
#include "common/runtime/sampler/triggers.h"

#include <stdatomic.h>

/* The program's own handlers run there too, if they ask for an alternate stack and have none. */
enum { HANDLER_STACK_BYTES = 128 * 1024 };

/* It lies at the top of its handler's stack. */
struct seat {
    struct seat *next;
    uint32_t number;
    bool taken;
    _Atomic pid_t thread; /* 0 until that runs */
    void *(*routine)(void *);
    void *argument;
    struct triggers triggers;

    atomic_bool busy;            /* with what follows */
    struct sample_weight missed; /* by signals that found it busy */
    struct sample_store store;
    struct call_stack stack;
    struct walk_cache cache;
};

/* NULL in a thread that has yet to look for its seat, or has none. */
extern FAST_THREAD_LOCAL struct seat *this_seat __attribute__((visibility("hidden")));

bool seats_open(void);

/* Disarms every seat, for good. Async-signal-safe. */
void seats_close(void);
bool seats_are_open(void);

/* Disarms every seat, and those to come, or arms them again. */
void seats_pause(bool paused);

/* In the child of a fork, which has none of the triggers. */
void seats_forget(void);

/* A seat for a thread that is about to start. NULL if there is none to be had. */
struct seat *seat_reserve(void);
void seat_release(struct seat *seat);

/* Seats the calling thread until it exits. With NULL, it finds or reserves its seat first. */
void seat_occupy(struct seat *seat);

/* Seats the threads that were running before, from outside. Their exits go unseen. */
void seats_give_to_running_threads(void);

/* The seat that was given to the calling thread from outside, or NULL. Async-signal-safe. */
struct seat *seat_given_to_this_thread(void);

/* The list of all seats, through `next`. It only ever grows at its head. */
struct seat *seats_first(void);

/* Whether a thread went without a seat or a trigger. */
bool seats_ran_short(void);

#endif
