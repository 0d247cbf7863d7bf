#include "common/profile/state/openmp_numbers.h"

#include "common/profile/openmp_records.h"

#include <stdlib.h>

struct seated_thread {
    uint32_t seat;
    uint32_t recorded;
};

static int by_seat(const void *left, const void *right)
{
    const struct seated_thread *a = left, *b = right;
    if (a->seat != b->seat)
        return a->seat < b->seat ? -1 : 1;
    return (a->recorded > b->recorded) - (a->recorded < b->recorded);
}

static size_t count_threads(const struct block *const *blocks, size_t block_count)
{
    size_t count = 0;
    for (size_t index = 0; index < block_count; index++)
        count += blocks[index]->kind == RECORD_THREAD ? blocks[index]->record_count : 0;
    return count;
}

static void seat_threads(const struct block *const *blocks, size_t block_count,
                         struct seated_thread *threads, size_t count)
{
    for (uint32_t recorded = 0; recorded < count; recorded++)
        threads[recorded] = (struct seated_thread){recorded ? UINT32_MAX : 0, recorded};
    for (size_t index = 0; index < block_count; index++) {
        const struct block *block = blocks[index];
        const struct openmp_thread_record *record = (const void *)block->records;
        if (block->kind == RECORD_OPENMP_THREAD && block->record_count && block->thread < count &&
            record->seat)
            threads[block->thread].seat = record->seat;
    }
}

struct thread_numbers thread_numbers_read(const struct block *const *blocks, size_t block_count)
{
    size_t count = count_threads(blocks, block_count);
    struct seated_thread *threads = count ? calloc(count, sizeof *threads) : NULL;
    uint32_t *shown = threads ? calloc(count, sizeof *shown) : NULL;
    if (shown) {
        seat_threads(blocks, block_count, threads, count);
        qsort(threads, count, sizeof *threads, by_seat);
        for (uint32_t number = 0; number < count; number++)
            shown[threads[number].recorded] = number;
    }
    free(threads);
    return (struct thread_numbers){shown, shown ? count : 0};
}
