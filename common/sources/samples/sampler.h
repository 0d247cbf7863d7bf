/* What is kept for sampling one thread. A thread that exits leaves its sampler to the next. */
#ifndef MPIPROF_SOURCES_SAMPLES_SAMPLER_H
#define MPIPROF_SOURCES_SAMPLES_SAMPLER_H

#include "common/core/free_list.h"
#include "common/sources/samples/call_stack.h"
#include "common/sources/samples/cost_limit.h"
#include "common/sources/samples/triggers.h"

#include <stdatomic.h>

/* The large part, which a thread that is never sampled never touches. It lies at the top of the
 * handler's stack. */
struct sampler_workspace {
    struct call_stack stack;
    struct walk_cache cache;
};

/* A signal that the program has sent to the thread: see sent_signal.h. */
struct sent_signal {
    atomic_bool is_locked;
    _Atomic pid_t awaited_by; /* the thread, or 0 */
    int code;
    union sigval value;
};

struct sampler {
    alignas(CACHE_LINE_BYTES) struct sampler *next;
    struct sampler *next_by_id; /* among those of threads that were running before sampling began */
    struct free_link free_link;
    uint32_t number;
    _Atomic pid_t thread; /* 0 while it is free */

    struct sent_signal sent;

    struct triggers triggers;
    atomic_bool triggers_are_locked; /* by a thread that has every signal blocked */
    atomic_bool is_blocked;          /* its thread has blocked the sample signal */
    _Atomic uint64_t blocked_since_ns;

    atomic_bool busy;            /* with what follows */
    struct sample_weight missed; /* by signals that found it busy */
    uint64_t sampled_ticks;      /* when its last sample was done */
    uint64_t allowed_ticks;      /* for one; 0 until its first signal */
    _Atomic uint64_t handler_ns; /* that no signal has stood for yet */
    struct cost_limit limit;
    struct sample_store store;
    struct sampler_workspace *workspace;
};

/* From the start of sampling until its end, even while profiling is stopped. */
extern atomic_bool sampling_is_open __attribute__((visibility("hidden")));

/* NULL until the thread has called sampled_thread_add_self(). */
extern FAST_THREAD_LOCAL struct sampler *this_sampler __attribute__((visibility("hidden")));

/* Zeroed but for its workspace, and never freed. NULL when out of memory. The caller locks. */
struct sampler *sampler_allocate(void);

/* In the child of a fork. */
void sampler_forget_memory(void);

#endif
