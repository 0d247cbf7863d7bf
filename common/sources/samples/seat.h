/* What the sampler keeps for each thread. A thread that exits leaves its seat to the next. */
#ifndef MPIPROF_SOURCES_SAMPLES_SEAT_H
#define MPIPROF_SOURCES_SAMPLES_SEAT_H

#include "common/core/free_list.h"
#include "common/sources/samples/call_stack.h"
#include "common/sources/samples/triggers.h"

#include <stdatomic.h>

/* The large part, which a thread that is never sampled never touches. It lies at the top of the
 * handler's stack. */
struct seat_workspace {
    struct call_stack stack;
    struct walk_cache cache;
};

struct seat {
    alignas(CACHE_LINE_BYTES) struct seat *next;
    struct seat *next_given; /* of those given from outside that share a hash */
    struct free_link free_link;
    uint32_t number;
    _Atomic pid_t thread; /* 0 until that runs */
    void *(*routine)(void *);
    void *argument;
    bool inherits_literal_mask;

    atomic_bool triggers_are_locked; /* by a thread that has every signal blocked */
    struct triggers triggers;
    atomic_bool is_blocked; /* its thread has blocked the sample signal */
    _Atomic uint64_t blocked_since_ns;

    atomic_bool busy;            /* with what follows */
    struct sample_weight missed; /* by signals that found it busy */
    struct sample_store store;
    struct seat_workspace *workspace;
};

/* NULL in a thread that has yet to look for its seat, or has none. */
extern FAST_THREAD_LOCAL struct seat *this_seat __attribute__((visibility("hidden")));

/* Seats the calling thread, and from outside the others that are running, whose exits go unseen. */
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
void seat_occupy(struct seat *reserved);

/* The seat that was given to a thread from outside, or NULL. This and the next three are
 * async-signal-safe. */
struct seat *seat_given_to(pid_t thread);

/* The calling thread's, however it came by it, or NULL. */
struct seat *seat_of_this_thread(void);

/* The calling thread is not sampled while it has the signal blocked. That time gets no place. */
void seat_note_blocked(bool is_blocked);

/* In the handler. */
struct weighing seat_weigh(struct seat *seat, const siginfo_t *signal,
                           const struct interrupted_code *code);

/* The list of all seats, through `next`. It only ever grows at its head. */
struct seat *seats_first(void);

/* Whether a thread went without a seat or a trigger. */
bool seats_ran_short(void);

#endif
