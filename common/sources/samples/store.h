/* One thread's samples and stacks. It allocates only by mapping memory, so a signal handler may
 * call it, though not while that thread is inside it already. Its functions change errno. */
#ifndef MPIPROF_SOURCES_SAMPLES_STORE_H
#define MPIPROF_SOURCES_SAMPLES_STORE_H

#include "common/base/table.h"
#include "common/sources/samples/rows.h"

/* Of frames, and of samples, in one thread. Samples past it are kept with no place. Stacks are cut
 * short well before that, which leaves the rest of the room for places. */
enum { MOST_STORED = 65536, MOST_WHOLE_FRAMES = 16384, MOST_WHOLE_SAMPLES = 32768 };

struct record_table {
    struct table by_key;
    struct block *open_block;
    /* So that a thread which only makes a call or two costs the process no mapping. */
    struct table_entry first_entries[64];
};

void record_table_init(struct record_table *table);

/* The record with a non-zero key. A new one is zeroed. NULL if there is no room, or the table has
 * `limit` others. */
void *record_table_claim(struct record_table *record_table, uint64_t key, enum record_kind kind,
                         size_t record_bytes, uint32_t limit);

struct sample_store {
    struct record_table frames, samples, other_threads;
    bool overflowed;
};

void store_init(struct sample_store *store);

/* False if there is no room for it. */
bool store_frame(struct sample_store *store, const struct frame_record *frame);

static inline bool store_has_frame(const struct sample_store *store, uint64_t stack)
{
    return table_find(&store->frames.by_key, stack) != NULL;
}

static inline bool store_is_crowded(const struct sample_store *store)
{
    return store->frames.by_key.count >= MOST_WHOLE_FRAMES;
}

/* Whether the sample may keep its stack: there is room, or its like is there. */
bool store_takes_whole(const struct sample_store *store, const struct sample_record *sample);

/* Adds the sample's weight to its like. The frames that call its frame must have been stored. */
void store_sample(struct sample_store *store, const struct sample_record *sample);

#endif
