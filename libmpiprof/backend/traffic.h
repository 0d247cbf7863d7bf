/* Counts traffic by communicator and by file. A key stands for all communicators of one
 * description, or for one direction of a file. Keys are never freed, since a request may outlive
 * its communicator. */
#ifndef MPIPROF_BACKEND_TRAFFIC_H
#define MPIPROF_BACKEND_TRAFFIC_H

#include "common/core/thread.h"
#include "common/sources/mpi/rows.h"

/* Further ones share a key with no name. */
enum { MOST_TRAFFIC_KEYS = 1024 };

struct traffic_key {
    struct traffic_key *next;
    enum record_kind kind;
    enum direction direction; /* of a file */
    int64_t size;             /* of a communicator */
    struct place created_at;
    const char *name;
};

/* Communicators of one name and size share a key; so do nameless ones from one place. */
const struct traffic_key *traffic_key_of_communicator(const char *name, int size,
                                                      struct place created_at);

const struct traffic_key *traffic_key_of_file(const char *path, enum direction direction);

COLD struct traffic *traffic_add_record(struct thread *thread, const struct traffic_key *key);

/* This thread's counters for a key. NULL for a NULL key, and when out of memory. */
ALWAYS_INLINE struct traffic *traffic_of(struct thread *thread, const struct traffic_key *key)
{
    /* Most traffic is on the same communicator as the last. */
    const struct table_entry *last = &thread->last_found[RECORD_MPI_COMMUNICATOR];
    if (LIKELY(last->key == (uintptr_t)key && last->value))
        return last->value;
    if (!key)
        return NULL;
    struct traffic *traffic = thread_find_record(thread, key->kind, (uintptr_t)key);
    return LIKELY(traffic) ? traffic : traffic_add_record(thread, key);
}

/* Adds time that belongs to an operation which is already counted. */
ALWAYS_INLINE void traffic_add_time(struct thread *thread, const struct traffic_key *key,
                                    uint64_t ticks)
{
    struct traffic *traffic = ticks ? traffic_of(thread, key) : NULL;
    if (traffic)
        traffic->ticks += ticks;
}

#endif
