/* One thread's counts, by scope. The thread reads its counters whenever it changes scope, and what
 * they have counted since goes to the scopes that it was in. */
#ifndef MPIPROF_SOURCES_COUNTERS_THREAD_COUNTS_H
#define MPIPROF_SOURCES_COUNTERS_THREAD_COUNTS_H

#include "common/base/surroundings.h"
#include "common/sources/counters/counter_set.h"
#include "common/sources/regions/region.h"

#include <pthread.h>

enum { MOST_NESTED_TEAMS = 8 };

struct thread_counts {
    pthread_mutex_t lock; /* other threads read it too, when the measured time stops */
    struct thread_counts *next;
    struct free_link free_link;
    struct thread *thread;   /* NULL if it is for a thread that has no ledger */
    pid_t unattached_thread; /* 0 once that has ended, and this is free */
    uint32_t sampled_as;
    struct counter_set set;
    bool is_counting;

    struct team_visit {
        struct place place;
        bool has_arrived; /* at the closing barrier */
    } teams[MOST_NESTED_TEAMS];
    size_t team_count; /* may be more than are kept */
    bool is_worker;    /* of the outermost */

    struct table records;
    struct block *open_block;
};

/* NULL when out of memory. */
struct thread_counts *thread_counts_create(struct thread *thread);

struct counts_lock {
    int program_errno;
    struct cancellation cancellation;
};

/* False if a signal's handler has interrupted the thread while it had the lock. What follows needs
 * it. */
bool thread_counts_lock(struct thread_counts *owner, struct counts_lock *lock);
void thread_counts_unlock(struct thread_counts *owner, const struct counts_lock *lock);

/* Charges the thread, its named region, and so many of its outermost teams. */
void thread_counts_charge(struct thread_counts *owner, size_t teams);

/* Charges the thread alone, for time in which it was an idle worker. */
void thread_counts_charge_idle(struct thread_counts *owner);

/* Reads the counters, and discards the reading if the thread was not counting. */
void thread_counts_set_counting(struct thread_counts *owner, bool is_counting);
void thread_counts_clear(struct thread_counts *owner);

#endif
