#include "common/sources/openmp/thread_numbers.h"

#include "common/sources/openmp/rows.h"

#include <stdlib.h>

struct ordered_thread {
    uint32_t order;
    uint32_t recorded;
};

static int by_order(const void *left, const void *right)
{
    const struct ordered_thread *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->recorded > b->recorded) - (a->recorded < b->recorded);
}

static void order_threads(const struct state_reader *reader, struct ordered_thread *threads,
                          size_t count)
{
    for (uint32_t recorded = 0; recorded < count; recorded++)
        threads[recorded] = (struct ordered_thread){recorded ? UINT32_MAX : 0, recorded};
    for (size_t index = 0; index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        const struct openmp_thread_record *record = (const void *)block->records;
        if (block->kind == RECORD_OPENMP_THREAD && block->record_count && block->thread < count &&
            record->order)
            threads[block->thread].order = record->order;
    }
    qsort(threads, count, sizeof *threads, by_order);
}

void number_threads_by_team(struct state_reader *reader)
{
    size_t count = 0;
    FOR_EACH_RECORD (thread_record, thread, reader, RECORD_THREAD)
        count++;
    struct ordered_thread *threads = count ? calloc(count, sizeof *threads) : NULL;
    reader->thread_numbers = threads ? calloc(count, sizeof *reader->thread_numbers) : NULL;
    if (reader->thread_numbers) {
        order_threads(reader, threads, count);
        for (uint32_t number = 0; number < count; number++)
            reader->thread_numbers[threads[number].recorded] = number;
        reader->thread_count = count;
    }
    free(threads);
}
