#include "common/sources/timeline/items.h"

#include "common/base/text.h"
#include "common/sources/io/rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "common/sources/regions/rows.h"
#include "common/sources/samples/rows.h"

#define FIGURE(index) (1U << (index))
#define BINNED(tag)                                                                                \
    sizeof(struct tag), offsetof(struct tag, binned), COUNT_OF(((struct tag *)0)->binned)

static const struct item_type {
    enum record_kind record_kind;
    size_t record_bytes, binned_offset, figure_count;
    unsigned lasting; /* the figures that grow all through a long call, and not at its end */
} types[ITEM_KIND_COUNT] = {
    [ITEM_MPI_CALL] = {RECORD_MPI_SITE, BINNED(mpi_site_record), FIGURE(0)},
    [ITEM_MPI_WAIT] = {RECORD_MPI_WAIT, BINNED(mpi_wait_record), FIGURE(0)},
    [ITEM_IO_SITE] = {RECORD_IO_SITE, BINNED(io_site_record), ~FIGURE(1)},
    [ITEM_CONSTRUCT] = {RECORD_CONSTRUCT, BINNED(construct_record), ~FIGURE(1)},
    [ITEM_REGION] = {RECORD_NAMED_REGION, BINNED(named_region_record), ~FIGURE(1)},
    [ITEM_SAMPLE] = {RECORD_SAMPLE, BINNED(sample_record), FIGURE(0)},
};

enum item_kind item_kind_in(const struct block *block)
{
    uint32_t record_kind = __atomic_load_n(&block->kind, __ATOMIC_ACQUIRE);
    int kind = 0;
    while (kind < ITEM_KIND_COUNT && types[kind].record_kind != record_kind)
        kind++;
    bool is_whole = kind < ITEM_KIND_COUNT && block->record_bytes == types[kind].record_bytes;
    return is_whole ? (enum item_kind)kind : ITEM_KIND_COUNT;
}

static uint64_t load(const uint64_t *field)
{
    return __atomic_load_n(field, __ATOMIC_RELAXED);
}

/* A reset, or an estimate, can take a time below 0. */
static uint64_t positive(uint64_t ticks)
{
    return (int64_t)ticks < 0 ? 0 : ticks;
}

static struct item_figures of_mpi_site(const struct mpi_site_record *site)
{
    return (struct item_figures){{positive(load(&site->timing.ticks)), load(&site->timing.calls),
                                  load(&site->bytes[SENT]), load(&site->bytes[RECEIVED])}};
}

static struct item_figures of_mpi_wait(const struct mpi_wait_record *wait)
{
    return (struct item_figures){{load(&wait->ticks), load(&wait->calls), load(&wait->bytes)}};
}

static struct item_figures of_io_site(const struct io_site_record *site)
{
    uint64_t read = load(&site->bytes_read), written = load(&site->bytes_written);
    /* A site moves bytes one way, or as many each way. */
    uint64_t earlier = site->bytes_before_init;
    uint64_t earlier_read = earlier ? share_of(earlier, read, read + written) : 0;
    return (struct item_figures){
        {load(&site->timing.ticks), excess_u64(load(&site->timing.calls), site->calls_before_init),
         excess_u64(read, earlier_read), excess_u64(written, earlier - earlier_read)}};
}

static struct item_figures of_construct(const struct construct_record *construct)
{
    return (struct item_figures){
        {load(&construct->time_ticks), load(&construct->count), load(&construct->work_ticks),
         load(&construct->entry_wait_ticks) + load(&construct->closing_wait_ticks)}};
}

static struct item_figures of_region(const struct named_region_record *region)
{
    uint64_t ticks[REGION_STATE_COUNT], all_ticks = 0;
    for (int state = 0; state < REGION_STATE_COUNT; state++) {
        uint64_t state_ticks = load((const uint64_t *)&region->ticks[state]);
        all_ticks += state_is_off_cpu(state) ? 0 : state_ticks;
        ticks[state] = positive(state_ticks);
    }
    states_make_exclusive(ticks);
    return (struct item_figures){
        {positive(all_ticks), load(&region->calls), ticks[THREAD_USEFUL], ticks[THREAD_MPI]}};
}

struct item_figures item_figures_of(struct item item)
{
    switch (item.kind) {
    case ITEM_MPI_CALL:
        return of_mpi_site(item.record);
    case ITEM_MPI_WAIT:
        return of_mpi_wait(item.record);
    case ITEM_IO_SITE:
        return of_io_site(item.record);
    case ITEM_CONSTRUCT:
        return of_construct(item.record);
    case ITEM_REGION:
        return of_region(item.record);
    default:
        return (struct item_figures){{__atomic_load_n(
            &((struct sample_record *)item.record)->weight.time_ns, __ATOMIC_ACQUIRE)}};
    }
}

bool item_is_of_main_thread(struct item item)
{
    return (item.kind == ITEM_SAMPLE ? ((struct sample_record *)item.record)->thread
                                     : item.thread) == 0;
}

static uint64_t hash_of_label(const struct site_label *label)
{
    uint64_t hash = hash_bytes(label->name, strnlen(label->name, sizeof label->name));
    return hash_add(hash_add(hash, label->place.module), label->place.offset);
}

static bool is_outside_run(const char *function)
{
    static const char *const names[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                        "MPI_Session_init", "MPI_Session_finalize"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (strcmp(function, names[index]) == 0)
            return true;
    return false;
}

static uint64_t hash_of_wait(const struct mpi_wait_record *wait)
{
    uint64_t hash = hash_add(hash_of_label(&wait->label),
                             (uint64_t)(uint32_t)wait->world_peer << 32 | (uint32_t)wait->ranks);
    return hash_add(hash, (uint64_t)wait->role << 16 | wait->manner << 8 | wait->size_bar);
}

static uint64_t hash_of_sample(const struct sample_record *sample, uint64_t is_of_main_thread)
{
    const struct frame_record *frame = &sample->frame;
    uint64_t function = hash_add(hash_add(1, frame->caller), frame->place.module);
    function = hash_add(function, frame->place.offset >> FUNCTION_OFFSET_BITS);
    function %= UINT64_C(1) << (KEY_THREAD_SHIFT - KEY_FUNCTION_SHIFT);
    return is_of_main_thread << KEY_THREAD_SHIFT | function << KEY_FUNCTION_SHIFT |
           (uint32_t)frame->stack;
}

/* 0 for an item that is left out. */
static uint64_t hash_of(struct item item)
{
    const struct site_label *label = item.record;
    uint64_t thread_hash = item_is_of_main_thread(item);
    if (item.kind == ITEM_SAMPLE) {
        const struct sample_record *sample = item.record;
        return sample->state == SAMPLE_USEFUL ? hash_of_sample(sample, thread_hash) : 0;
    }
    if (item.kind == ITEM_REGION) {
        const struct named_region_record *region = item.record;
        return region->region ? hash_add(thread_hash, region->region) : 0;
    }
    if (!label->name[0] || (item.kind == ITEM_MPI_CALL && is_outside_run(label->name)) ||
        (item.kind == ITEM_CONSTRUCT && ((struct construct_record *)item.record)->before_init))
        return 0;
    if (item.kind == ITEM_MPI_WAIT)
        return mpi_wait_role_name(item.record) ? hash_of_wait(item.record) : 0;
    return hash_add(hash_of_label(label), thread_hash);
}

uint64_t item_key_of(struct item item)
{
    uint64_t hash = hash_of(item);
    return hash ? (uint64_t)item.kind << KEY_KIND_SHIFT | hash % (UINT64_C(1) << KEY_KIND_SHIFT)
                : 0;
}

static bool moves_file_bytes(struct item item)
{
    return item.kind == ITEM_IO_SITE ||
           (item.kind == ITEM_MPI_CALL &&
            text_starts_with(((struct site_label *)item.record)->name, "MPI_File_"));
}

void item_add_bytes(struct item item, const struct item_figures *figures,
                    uint64_t bytes[BYTE_KIND_COUNT])
{
    uint64_t first = figures->values[2], second = figures->values[3];
    if (item.kind == ITEM_IO_SITE) {
        bytes[BYTES_READ] += first;
        bytes[BYTES_WRITTEN] += second;
    } else if (item.kind == ITEM_MPI_CALL && (first || second)) {
        bool is_file = moves_file_bytes(item);
        bytes[is_file ? BYTES_WRITTEN : BYTES_SENT] += first;
        bytes[is_file ? BYTES_READ : BYTES_RECEIVED] += second;
    }
}

static uint64_t *binned_of(struct item item)
{
    return (uint64_t *)((char *)item.record + types[item.kind].binned_offset);
}

/* The records of samples and regions still hold what came before. */
void item_restart(struct item item)
{
    struct item_figures earlier = {0};
    if (item.kind == ITEM_SAMPLE || item.kind == ITEM_REGION)
        earlier = item_figures_of(item);
    for (size_t figure = 0; figure < types[item.kind].figure_count; figure++)
        __atomic_store_n(&binned_of(item)[figure], earlier.values[figure], __ATOMIC_RELAXED);
}

/* False if there is no gain. A figure that has fallen gains only once it is back. */
static bool take_gain(struct item item, struct item_figures *gain)
{
    uint64_t *binned = binned_of(item), any = 0;
    *gain = item_figures_of(item);
    for (size_t figure = 0; figure < types[item.kind].figure_count; figure++) {
        uint64_t total = gain->values[figure];
        any |= gain->values[figure] = excess_u64(total, load(&binned[figure]));
        if (gain->values[figure])
            __atomic_store_n(&binned[figure], total, __ATOMIC_RELAXED);
    }
    return any != 0;
}

struct scan scan_begin(struct bins *bins, uint64_t now_ticks)
{
    const struct timeline_record *record = bins->record;
    uint64_t end_ticks = record->due_ticks ? min_u64(now_ticks, record->due_ticks) : now_ticks;
    uint64_t samples_end_ticks = max_u64(end_ticks, min_u64(now_ticks, record->samples_due_ticks));
    bins_reach(bins, now_ticks);
    return (struct scan){bins, now_ticks, .of_sites = {record->scanned_ticks, end_ticks},
                         .of_samples = {record->samples_scanned_ticks, samples_end_ticks}};
}

/* A worker may learn that a parallel region has ended only when the next one starts. */
static uint64_t end_of_long_region(struct scan *scan, const struct construct_record *region,
                                   uint64_t ticks)
{
    struct long_region *last = &scan->bins->record->long_region;
    struct place place = region->label.place;
    uint64_t total_ticks = load(&region->time_ticks), end_ticks = scan->of_sites.to_ticks;
    if (load(&region->as_region.elapsed_ticks))
        *last = (struct long_region){place, total_ticks, end_ticks};
    bool is_that_one = last->end_ticks && last->place.module == place.module &&
                       last->place.offset == place.offset &&
                       total_ticks < last->total_ticks + ticks / 2;
    return is_that_one ? last->end_ticks : end_ticks;
}

/* More time than has passed since the last scan must have begun before that. */
static void add_long_gain(struct scan *scan, struct item item, uint64_t key, uint64_t end_ticks,
                          struct item_figures gain)
{
    const struct construct_record *construct = item.record;
    if (item.kind == ITEM_CONSTRUCT && construct->family == FAMILY_REGION)
        end_ticks = end_of_long_region(scan, construct, gain.values[0]);
    struct stretch whole = {
        max_u64(excess_u64(end_ticks, gain.values[0]), scan->bins->process->run_start_ticks),
        end_ticks};
    unsigned lasting = moves_file_bytes(item) ? ~FIGURE(1) : types[item.kind].lasting;
    struct item_figures during = {0}, at_end = {0};
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        (lasting & FIGURE(figure) ? &during : &at_end)->values[figure] = gain.values[figure];
    bins_add_item(scan->bins, key, whole, during);
    bins_add_item(scan->bins, key, (struct stretch){excess_u64(end_ticks, 1), end_ticks}, at_end);

    uint64_t bytes[BYTE_KIND_COUNT] = {0};
    item_add_bytes(item, &during, bytes);
    item_add_bytes(item, &at_end, scan->bytes);
    for (size_t kind = 0; kind < BYTE_KIND_COUNT; kind++)
        bins_add(scan->bins, SERIES_BYTES + kind, whole, bytes[kind]);
}

void scan_item(struct scan *scan, struct item item, bool is_open)
{
    struct item_figures gain;
    uint64_t key = take_gain(item, &gain) ? item_key_of(item) : 0;
    if (!key)
        return;
    struct stretch stretch = item.kind == ITEM_SAMPLE ? scan->of_samples : scan->of_sites;
    if (item.kind == ITEM_SAMPLE)
        gain.values[0] = bins_ticks_of(scan->bins, gain.values[0]);
    if (gain.values[0] > excess_u64(stretch.to_ticks, stretch.from_ticks)) {
        add_long_gain(scan, item, key, is_open ? scan->now_ticks : stretch.to_ticks, gain);
        return;
    }
    bins_add_item(scan->bins, key, stretch, gain);
    item_add_bytes(item, &gain, scan->bytes);
}

void scan_end(struct scan *scan)
{
    struct bins *bins = scan->bins;
    for (size_t kind = 0; kind < BYTE_KIND_COUNT; kind++)
        bins_add(bins, SERIES_BYTES + kind, scan->of_sites, scan->bytes[kind]);
    uint64_t ticks = bins_ticks_of(
        bins, __atomic_exchange_n(&bins->record->unscanned_sample_ns, 0, __ATOMIC_RELAXED));
    /* A sample stands for the time before it, and that which made this scan has only just come. */
    struct stretch sampled = {
        max_u64(scan->of_sites.from_ticks, excess_u64(scan->now_ticks, ticks)), scan->now_ticks};
    bins_add(bins, SERIES_SAMPLED, sampled, ticks);
    bins_add(bins, series_of_thread(MOST_THREAD_SERIES), sampled, ticks);
}
