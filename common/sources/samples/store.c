#include "common/sources/samples/store.h"

#include "common/base/hash.h"
#include "common/base/kernel_memory.h"
#include "common/base/memory.h"
#include "common/core/state_file.h"

enum { FIRST_MAPPED_CAPACITY = 256 };

void record_table_init(struct record_table *table)
{
    table->open_block = NULL;
    table_init(&table->by_key);
}

void store_init(struct sample_store *store)
{
    store->overflowed = false;
    record_table_init(&store->frames);
    record_table_init(&store->samples);
    record_table_init(&store->other_threads);
}

static bool make_room(struct record_table *record_table)
{
    struct table *table = &record_table->by_key;
    if (!table_is_full(table))
        return true;
    struct table_entry *first = record_table->first_entries;
    if (!table->mask) {
        memset(first, 0, sizeof record_table->first_entries);
        *table = table_copy_into(table, first, COUNT_OF(record_table->first_entries));
        return true;
    }
    struct table old = *table;
    size_t capacity = max_u64(FIRST_MAPPED_CAPACITY, 2 * ((size_t)old.mask + 1));
    void *entries = memory_map(capacity * sizeof *old.entries);
    if (!entries)
        return false;
    *table = table_copy_into(&old, entries, capacity);
    if (old.entries != first)
        kernel_munmap(old.entries, ((size_t)old.mask + 1) * sizeof *old.entries);
    return true;
}

void *record_table_claim(struct record_table *record_table, uint64_t key, enum record_kind kind,
                         size_t record_bytes, uint32_t limit)
{
    void *record = table_find(&record_table->by_key, key);
    if (record || record_table->by_key.count >= limit || !make_room(record_table))
        return record;
    record = state_file_add_record(&record_table->open_block, kind, record_bytes, 0);
    if (record)
        table_claim(&record_table->by_key, key)->value = record;
    return record;
}

bool store_frame(struct sample_store *store, const struct frame_record *frame)
{
    struct frame_record *record =
        record_table_claim(&store->frames, frame->stack, RECORD_FRAME, sizeof *record, MOST_STORED);
    if (record && record->stack == NO_STACK)
        *record = *frame;
    return record != NULL;
}

static uint64_t key_of_thread(const struct sample_record *sample)
{
    return hash_add(0, (uint64_t)sample->thread << 16 | sample->epoch) | 1;
}

static uint64_t key_of_sample(const struct sample_record *sample)
{
    uint64_t key = hash_add(hash_add(key_of_thread(sample), sample->frame.stack), sample->state);
    key = hash_add(key, sample->named_region);
    return hash_add(hash_add(key, sample->region.module), sample->region.offset) | 1;
}

bool store_takes_whole(const struct sample_store *store, const struct sample_record *sample)
{
    const struct table *samples = &store->samples.by_key;
    return samples->count < MOST_WHOLE_SAMPLES || table_find(samples, key_of_sample(sample));
}

static bool add_to_record(struct sample_store *store, struct sample_record sample, uint32_t limit)
{
    struct sample_record *record = record_table_claim(&store->samples, key_of_sample(&sample),
                                                      RECORD_SAMPLE, sizeof *record, limit);
    if (!record)
        return false;
    /* Another thread may be putting the record into bins. It does so once there is a weight. */
    if (!record->weight.time_ns)
        memcpy(record, &sample, offsetof(struct sample_record, weight));
    sample_weight_add(&record->weight, sample.weight);
    return true;
}

static void add_to_other_thread(struct sample_store *store, const struct sample_record *sample)
{
    struct other_thread_record *record =
        record_table_claim(&store->other_threads, key_of_thread(sample), RECORD_OTHER_THREAD,
                           sizeof *record, UINT32_MAX);
    if (!record)
        return;
    record->thread = sample->thread;
    record->epoch = sample->epoch;
    sample_weight_add(&record->weight, sample->weight);
}

void store_sample(struct sample_store *store, const struct sample_record *sample)
{
    if (sample->thread & OTHER_THREAD)
        add_to_other_thread(store, sample);
    if (add_to_record(store, *sample, MOST_STORED))
        return;
    store->overflowed = true;
    struct sample_record placeless = *sample;
    placeless.frame = (struct frame_record){0};
    add_to_record(store, placeless, UINT32_MAX);
}
