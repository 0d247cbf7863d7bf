/* What traffic is charged to, beside its site: a kind of communicator, or one direction of a
 * file. Channels last as long as the process, so a request may outlive its communicator. */
#ifndef MPIPROF_BACKEND_CHANNEL_H
#define MPIPROF_BACKEND_CHANNEL_H

#include "common/core/thread.h"
#include "common/sources/mpi/rows.h"

/* Further ones share a channel with no name. */
enum { MOST_CHANNELS = 1024 };

struct channel {
    struct channel *next;
    enum record_kind kind;
    enum direction direction; /* of a file */
    int64_t size;             /* of a communicator */
    struct place created_at;
    const char *name;
};

/* Communicators of one name and size share a channel; so do nameless ones from one place. */
const struct channel *channel_of_communicator(const char *name, int size, struct place created_at);

const struct channel *channel_of_file(const char *path, enum direction direction);

COLD struct traffic *channel_add_traffic(struct thread *thread, const struct channel *channel);

/* This thread's counters for a channel. NULL if the channel is, or when out of memory. */
ALWAYS_INLINE struct traffic *channel_traffic(struct thread *thread, const struct channel *channel)
{
    if (!channel)
        return NULL;
    struct traffic *traffic = thread_find_record(thread, channel->kind, (uintptr_t)channel);
    return LIKELY(traffic) ? traffic : channel_add_traffic(thread, channel);
}

/* Adds time that belongs to an operation which is already counted. */
ALWAYS_INLINE void channel_charge(struct thread *thread, const struct channel *channel,
                                  uint64_t ticks)
{
    struct traffic *traffic = ticks ? channel_traffic(thread, channel) : NULL;
    if (traffic)
        traffic->ticks += ticks;
}

#endif
