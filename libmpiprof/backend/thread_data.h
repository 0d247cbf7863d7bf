/* What the back end keeps for each thread, outside the state file. */
#ifndef MPIPROF_BACKEND_THREAD_DATA_H
#define MPIPROF_BACKEND_THREAD_DATA_H

#include "common/core/thread.h"
#include "libmpiprof/backend/transfer.h"

enum { MOST_POLL_SITES = 8 };

struct poll_site {
    struct mpi_site_record *site;
    uint64_t calls; /* at the thread's latest timed poll */
    uint64_t allowed_reads;
    bool has_polled; /* in the interval before that */
};

/* See polling.h. */
struct poll_series {
    uint64_t start_ticks;
    uint32_t run;
    uint32_t sites_seen;
    struct poll_site sites[MOST_POLL_SITES]; /* the latest that have polled */

    /* Of the spin so far. */
    uint64_t spun_ticks;
    uint64_t busy_ticks;
    uint64_t spare_ticks;
    uint64_t paused_ticks;
    uint32_t pauses_in_a_row;
    uint64_t burst_ticks; /* between its polls, and still counted as useful work */
    struct off_cpu_mark off_cpu_before_bursts;

    /* At the latest timed poll. */
    uint64_t outside_ticks;
    uint64_t useful_ticks;
    struct off_cpu_mark off_cpu;
    uint64_t own_ticks;
    uint64_t poll_ticks;
    uint64_t busy_per_poll_ticks; /* in the interval that it ended */
    bool is_at_first;
    struct wait_target target;
    struct mpi_wait_record *record;
    const struct traffic_key *traffic;
};

struct thread_data {
    struct table callers; /* the answers of caller_at(), by return address */
    struct poll_series polls;
};

/* NULL when out of memory. Owner only. Keeps errno. */
struct thread_data *thread_data_of(struct thread *thread);

#endif
