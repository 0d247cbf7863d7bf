#include "common/sources/timeline/bins.h"

void bins_begin(struct bins *bins, uint64_t first_width_ticks)
{
    struct timeline_record *record = bins->record;
    uint64_t start_ticks = bins->process->run_start_ticks;
    record->first_width_ticks = max_u64(first_width_ticks, 1);
    record->scanned_ticks = record->samples_scanned_ticks = start_ticks;
    __atomic_store_n(&record->due_ticks, 0, __ATOMIC_RELAXED);
    record->samples_due_ticks = 0;
    __atomic_store_n(&record->origin_ticks,
                     record->zero_ticks ? record->zero_ticks : bins->process->real_start_ticks,
                     __ATOMIC_RELEASE);
}

static void set_position(struct top_list *list, uint64_t position)
{
    __atomic_store_n(&list->position, position, __ATOMIC_RELEASE);
}

static void put_aside(struct bins *bins, struct top_list *list)
{
    if (!list)
        return;
    set_position(list, 0);
    bins->spare_lists[bins->spare_count++] = list;
}

static struct top_list *take_spare(struct bins *bins)
{
    struct top_list *list = bins->spare_count ? bins->spare_lists[--bins->spare_count]
                                              : bins->allocate(RECORD_TOP_LIST, sizeof *list);
    if (list)
        top_list_empty(list);
    return list;
}

void bins_clear(struct bins *bins)
{
    bins->record->origin_ticks = bins->record->doublings = 0;
    bins->record->long_region = (struct long_region){0};
    __atomic_store_n(&bins->record->unscanned_sample_ns, 0, __ATOMIC_RELAXED);
    for (size_t subject = 0; subject < SERIES_COUNT; subject++)
        if (bins->series[subject])
            series_start(bins->series[subject], subject, 0);
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++) {
        put_aside(bins, bins->lists[bin]);
        bins->lists[bin] = NULL;
    }
}

/* Two lists become a third, which hides them from a reader as soon as it has its position. */
static struct top_list *join_lists(struct bins *bins, struct top_list *left, struct top_list *right,
                                   uint64_t position)
{
    struct top_list *joined = left && right ? take_spare(bins) : NULL;
    if (joined)
        top_list_add_all(joined, left);
    else
        joined = left ? left : right;
    if (!joined)
        return NULL;
    if (right && right != joined)
        top_list_add_all(joined, right);
    set_position(joined, position);
    put_aside(bins, left == joined ? NULL : left);
    put_aside(bins, right == joined ? NULL : right);
    return joined;
}

static void double_bins(struct bins *bins)
{
    uint64_t doublings = bins->record->doublings + 1;
    __atomic_store_n(&bins->record->doublings, doublings, __ATOMIC_RELEASE);
    for (size_t subject = 0; subject < SERIES_COUNT; subject++)
        if (bins->series[subject])
            series_widen(bins->series[subject], doublings);
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++)
        bins->lists[bin] = bin < MOST_COARSE_BINS / 2
                               ? join_lists(bins, bins->lists[2 * bin], bins->lists[2 * bin + 1],
                                            top_list_position(doublings, bin))
                               : NULL;
}

static uint64_t first_widths_until(const struct bins *bins, uint64_t ticks)
{
    return excess_u64(ticks + bins->process->halts.lost_ticks, bins->record->origin_ticks) /
           bins->record->first_width_ticks;
}

void bins_reach(struct bins *bins, uint64_t ticks)
{
    uint64_t widths = first_widths_until(bins, ticks);
    while (widths >> bins->record->doublings >= MOST_BINS &&
           bins->record->doublings < MOST_DOUBLINGS)
        double_bins(bins);
}

size_t bins_index(const struct bins *bins, uint64_t ticks, int extra_bits)
{
    uint64_t bin = first_widths_until(bins, ticks) >> bins->record->doublings;
    return min_u64(bin, MOST_BINS - 1) >> extra_bits;
}

static uint64_t start_of(const struct bins *bins, size_t bin, int extra_bits)
{
    const struct timeline_record *record = bins->record;
    uint64_t widths = (uint64_t)bin << (record->doublings + (uint64_t)extra_bits);
    return excess_u64(record->origin_ticks + widths * record->first_width_ticks,
                      bins->process->halts.lost_ticks);
}

uint64_t bins_next_start(const struct bins *bins, uint64_t ticks, int extra_bits)
{
    return start_of(bins, bins_index(bins, ticks, extra_bits) + 1, extra_bits);
}

static int extra_bits_of(size_t subject)
{
    return subject < SERIES_THREADS ? 0 : COARSE_BITS;
}

struct series *bins_series(struct bins *bins, size_t subject)
{
    if (bins->series[subject])
        return bins->series[subject];
    struct series *series =
        bins->allocate(subject < SERIES_THREADS ? RECORD_SERIES : RECORD_THREAD_SERIES,
                       SERIES_RECORD_BYTES(series_length(subject)));
    if (series)
        series_start(series, subject, bins->record->doublings);
    return bins->series[subject] = series;
}

struct top_list *bins_list(struct bins *bins, size_t bin)
{
    if (!bins->lists[bin] && (bins->lists[bin] = take_spare(bins)))
        set_position(bins->lists[bin], top_list_position(bins->record->doublings, bin));
    return bins->lists[bin];
}

/* Goes through the bins of a stretch. */
struct walk {
    struct stretch stretch;
    int extra_bits;
    size_t bin, last_bin;
};

static struct walk walk_of(const struct bins *bins, struct stretch stretch, int extra_bits)
{
    stretch.to_ticks = max_u64(stretch.to_ticks, stretch.from_ticks + 1);
    size_t bin = bins_index(bins, stretch.from_ticks, extra_bits);
    return (struct walk){stretch, extra_bits, bin,
                         max_u64(bin, bins_index(bins, stretch.to_ticks - 1, extra_bits))};
}

/* Of the amount, what lies in the walk's bin and those before. */
static uint64_t share_so_far(const struct bins *bins, const struct walk *walk, uint64_t amount)
{
    if (walk->bin == walk->last_bin)
        return amount;
    uint64_t end_ticks = start_of(bins, walk->bin + 1, walk->extra_bits);
    return share_of(amount, excess_u64(end_ticks, walk->stretch.from_ticks),
                    walk->stretch.to_ticks - walk->stretch.from_ticks);
}

void bins_add(struct bins *bins, size_t subject, struct stretch stretch, uint64_t amount)
{
    struct series *series = amount ? bins_series(bins, subject) : NULL;
    if (!series)
        return;
    uint64_t given = 0;
    for (struct walk walk = walk_of(bins, stretch, extra_bits_of(subject));
         walk.bin <= walk.last_bin; walk.bin++) {
        uint64_t due = share_so_far(bins, &walk, amount);
        series->values[walk.bin] += due - given;
        given = due;
    }
}

void bins_add_item(struct bins *bins, uint64_t key, struct stretch stretch,
                   struct item_figures figures)
{
    struct item_figures given = {0};
    for (struct walk walk = walk_of(bins, stretch, COARSE_BITS); walk.bin <= walk.last_bin;
         walk.bin++) {
        struct item_figures part;
        uint64_t any = 0;
        for (int figure = 0; figure < ITEM_FIGURES; figure++)
            any |= part.values[figure] =
                share_so_far(bins, &walk, figures.values[figure]) - given.values[figure];
        item_figures_add(&given, &part);
        struct top_list *list = any ? bins_list(bins, walk.bin) : NULL;
        if (list)
            top_list_add(list, key, part);
    }
}

void bins_note_rss(struct bins *bins, uint64_t ticks, uint64_t bytes)
{
    struct series *series = bins_series(bins, SERIES_RSS);
    size_t bin = bins_index(bins, ticks, 0);
    if (series)
        series->values[bin] = max_u64(series->values[bin], bytes);
}

uint64_t bins_take_back(struct bins *bins, size_t subject, size_t to_subject, uint64_t *at_ticks,
                        uint64_t ticks)
{
    struct series *from = bins->series[subject];
    struct series *to = to_subject < SERIES_COUNT ? bins_series(bins, to_subject) : NULL;
    int extra_bits = extra_bits_of(subject);
    uint64_t left_ticks = ticks;
    for (size_t bin = bins_index(bins, *at_ticks, extra_bits) + 1;
         from && left_ticks && bin-- > 0;) {
        /* The series may hold other threads' time too. */
        uint64_t start_ticks = start_of(bins, bin, extra_bits);
        uint64_t own_ticks = excess_u64(*at_ticks, start_ticks);
        uint64_t taken_ticks = min_u64(min_u64(left_ticks, own_ticks), from->values[bin]);
        from->values[bin] -= taken_ticks;
        if (to)
            to->values[bin] += taken_ticks;
        left_ticks -= taken_ticks;
        *at_ticks = left_ticks ? start_ticks : *at_ticks - taken_ticks;
    }
    return ticks - left_ticks;
}
