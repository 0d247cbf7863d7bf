/* One thread's samples and stacks. It allocates only by mapping memory, so a signal handler may
 * call it, though not while that thread is inside it already. Its functions change errno. */
#ifndef MPIPROF_SOURCES_SAMPLES_STORE_H
#define MPIPROF_SOURCES_SAMPLES_STORE_H

#include "common/base/table.h"
#include "common/sources/samples/rows.h"

/* Of frames, and of samples, in one thread. Samples past it are kept with no place. */
enum { MOST_STORED = 65536 };

struct record_table {
    struct table by_key;
    struct block *open_block;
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

/* Adds the sample's weight to its like. The frames that call its frame must have been stored. */
void store_sample(struct sample_store *store, const struct sample_record *sample);

#endif
