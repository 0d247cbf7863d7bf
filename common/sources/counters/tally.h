/* One thread's counts, by scope. The thread reads its counters whenever it changes scope, and what
 * they have counted since goes to the scopes that it was in. */
#ifndef MPIPROF_SOURCES_COUNTERS_TALLY_H
#define MPIPROF_SOURCES_COUNTERS_TALLY_H

#include "common/base/surroundings.h"
#include "common/sources/counters/meter.h"
#include "common/sources/regions/region.h"

#include <pthread.h>

enum { MOST_NESTED_TEAMS = 8 };

struct tally {
    pthread_mutex_t lock; /* other threads read it too, when the measured time stops */
    struct tally *next;
    struct free_link free_link;
    struct thread *thread; /* NULL if it is for a plain thread, which has no ledger */
    pid_t plain_thread;    /* 0 once that has ended, and the tally is free */
    uint32_t sampled_as;
    struct meter meter;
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
struct tally *tally_create(struct thread *thread);

struct tally_hold {
    int program_errno;
    struct cancellation cancellation;
};

/* False if a signal's handler has interrupted the thread's own hold. What follows needs one. */
bool tally_hold(struct tally *tally, struct tally_hold *hold);
void tally_release(struct tally *tally, const struct tally_hold *hold);

/* Charges the thread, its named region, and so many of its outermost teams. */
void tally_charge(struct tally *tally, size_t teams);

/* Charges the thread alone, for time in which it was an idle worker. */
void tally_charge_idle(struct tally *tally);

/* Whichever of those fits a thread that is caught at any point. */
void tally_catch_up(struct tally *tally);

/* What passes while it is not counting goes nowhere. */
void tally_set_counting(struct tally *tally, bool is_counting);
void tally_clear(struct tally *tally);

#endif
