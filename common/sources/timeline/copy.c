#include "common/sources/timeline/copy.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(enum record_kind kind, size_t bytes)
{
    (void)kind;
    return calloc(1, bytes);
}

static void copy_series(struct bins *bins, const struct series *series, size_t record_bytes)
{
    if (series->subject >= SERIES_COUNT ||
        record_bytes != SERIES_RECORD_BYTES(series_length(series->subject)) ||
        bins->series[series->subject])
        return;
    struct series *own = bins_series(bins, series->subject);
    if (!own)
        return;
    memcpy(own, series, record_bytes);
    series_widen(own, bins->record->doublings);
}

/* A doubling that was cut short leaves a pair of lists beside the one that has replaced them. */
static bool is_replaced(const struct state_reader *reader, uint64_t doublings, uint64_t bin)
{
    FOR_EACH_RECORD (top_list, list, reader, RECORD_TOP_LIST)
        if (list->position == top_list_position(doublings + 1, bin / 2))
            return true;
    return false;
}

static void copy_lists(struct bins_copy *copy)
{
    size_t count = 0;
    FOR_EACH_RECORD (top_list, list, copy->reader, RECORD_TOP_LIST) {
        uint64_t doublings = list->position / POSITIONS_PER_DOUBLING - 1;
        uint64_t bin = list->position % POSITIONS_PER_DOUBLING;
        if (count++ > MOST_COARSE_BINS || doublings > copy->record.doublings ||
            bin >= MOST_COARSE_BINS || is_replaced(copy->reader, doublings, bin))
            continue;
        struct top_list *own = bins_list(&copy->bins, bin >> (copy->record.doublings - doublings));
        if (own)
            top_list_add_all(own, list);
    }
}

/* A running process may double its bins while its file is being read. */
static uint64_t most_doublings(const struct state_reader *reader, uint64_t doublings)
{
    FOR_EACH_RECORD (top_list, list, reader, RECORD_TOP_LIST)
        doublings = max_u64(doublings, excess_u64(list->position / POSITIONS_PER_DOUBLING, 1));
    for (size_t index = 0; index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        if (block->kind == RECORD_SERIES && block->record_count)
            doublings = max_u64(doublings, series_doublings((const void *)block->records));
    }
    return min_u64(doublings, MOST_DOUBLINGS);
}

void copy_open(struct bins_copy *copy, struct state_reader *reader,
               const struct timeline_record *record)
{
    const struct process_record *process = reader->process;
    *copy = (struct bins_copy){reader, {&copy->record, process, .allocate = allocate}, *record, 0};
    if (!record->origin_ticks || !record->first_width_ticks) {
        struct clock_mark first = process->first_mark, last = process->last_mark;
        /* With the two scales exchanged, this turns nanoseconds into ticks. */
        bins_begin(&copy->bins,
                   (uint64_t)clock_ticks_to_ns(UINT64_C(1) << FIRST_WIDTH_BITS,
                                               (struct clock_mark){first.monotonic_ns, first.ticks},
                                               (struct clock_mark){last.monotonic_ns, last.ticks}));
    }
    if (record->zero_ticks)
        copy->lead_ticks = excess_u64(copy->record.origin_ticks, record->zero_ticks);
    copy->record.doublings = most_doublings(reader, record->doublings);
    bins_reach(&copy->bins, process->run_end_ticks + copy->lead_ticks);
    for (size_t index = 0; index < reader->block_count; index++) {
        const struct block *block = reader->blocks[index];
        bool has_series = block->kind == RECORD_SERIES || block->kind == RECORD_THREAD_SERIES;
        for (size_t n = 0; has_series && n < block->record_count; n++)
            copy_series(&copy->bins, (const void *)(block->records + n * block->record_bytes),
                        block->record_bytes);
    }
    copy_lists(copy);
}

void copy_release(struct bins_copy *copy)
{
    struct bins *bins = &copy->bins;
    for (size_t subject = 0; subject < SERIES_COUNT; subject++)
        free(bins->series[subject]);
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++)
        free(bins->lists[bin]);
    for (size_t index = 0; index < bins->spare_count; index++)
        free(bins->spare_lists[index]);
}

const uint64_t *copy_values(const struct bins_copy *copy, size_t subject)
{
    static const uint64_t zeros[MOST_BINS];
    return copy->bins.series[subject] ? copy->bins.series[subject]->values : zeros;
}

/* A rank that learnt of the axis only at the end has its bins moved by the nearest whole number. */
struct bin_keys copy_bin_keys(const struct bins_copy *copy, size_t bin, int extra_bits)
{
    uint64_t bits = copy->record.doublings + (uint64_t)extra_bits;
    uint64_t lead_widths = copy->lead_ticks / copy->record.first_width_ticks;
    uint64_t lead_bins = sum_u64(lead_widths, (UINT64_C(1) << bits) / 2) >> bits;
    int64_t width_ns = INT64_C(1) << (FIRST_WIDTH_BITS + bits);
    bin = min_u64(sum_u64(bin, lead_bins), (MOST_BINS >> extra_bits) - 1);
    return (struct bin_keys){(int64_t)bin * width_ns, width_ns};
}

void copy_divide(const struct bins_copy *copy, uint64_t total, const uint64_t *weights,
                 int extra_bits, uint64_t *shares)
{
    size_t count = MOST_BINS >> extra_bits;
    struct division division = {.total = total};
    for (size_t bin = 0; bin < count; bin++)
        division.all_weight = sum_u64(division.all_weight, weights[bin]);
    for (size_t bin = 0; bin < count; bin++)
        shares[bin] = division_next(&division, weights[bin]);
    shares[bins_index(&copy->bins, copy->reader->process->run_end_ticks, extra_bits)] +=
        total - division.given;
}
