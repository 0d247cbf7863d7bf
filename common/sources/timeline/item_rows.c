#include "common/sources/timeline/item_rows.h"

#include "common/sources/io/rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "common/sources/regions/rows.h"
#include "common/sources/samples/other_threads.h"
#include "common/sources/samples/rows.h"
#include "common/sources/timeline/items.h"

static const enum row_kind row_kinds[ITEM_KIND_COUNT] = {
    [ITEM_MPI_CALL] = ROWS_TIMELINE_MPI_CALLS, [ITEM_MPI_WAIT] = ROWS_TIMELINE_MPI_WAITS,
    [ITEM_IO_SITE] = ROWS_TIMELINE_IO_SITES,   [ITEM_CONSTRUCT] = ROWS_TIMELINE_CONSTRUCTS,
    [ITEM_REGION] = ROWS_TIMELINE_REGIONS,     [ITEM_SAMPLE] = ROWS_TIMELINE_SAMPLES};

struct reading {
    struct bins_copy *copy;
    struct state_reader *reader;
    uint32_t sample_epoch;
    struct table records; /* one for each key; see tagged() */
    struct item_figures totals[ITEM_KIND_COUNT];
    uint64_t bytes[BYTE_KIND_COUNT];
};

/* Records are aligned, so the lowest bit of an address can say whether it is the main thread's. */
static void *tagged(const void *record, bool is_of_main_thread)
{
    return (char *)record + is_of_main_thread;
}

/* The figures are the columns after the bin's. NULL past the last. */
static const struct column *column_of_figure(const struct schema *schema, int figure)
{
    const struct column *column = column_with_role(schema, ROLE_BIN_WIDTH) + 1 + figure;
    return column < schema->columns + schema->column_count ? column : NULL;
}

union any_item {
    struct mpi_site_record mpi_site;
    struct mpi_wait_record mpi_wait;
    struct io_site_record io_site;
    struct construct_record construct;
    struct named_region_record region;
    struct sample_record sample;
};

/* Does to a copy of a record what its source's reader does. False if that gives it no row. */
static bool bring_to_end(const struct reading *reading, struct item item, bool *is_open)
{
    const struct state_reader *reader = reading->reader;
    const struct thread_record *thread =
        table_find(&reader->threads, (uint64_t)reader_thread_number(reader, item.thread) + 1);
    union any_item *own = item.record;
    *is_open = false;
    switch (item.kind) {
    case ITEM_MPI_CALL:
        *is_open = thread && thread->call == own->mpi_site.identity;
        return own->mpi_site.timing.calls || own->mpi_site.bytes[SENT] ||
               own->mpi_site.bytes[RECEIVED];
    case ITEM_IO_SITE:
        *is_open = own->io_site.open_since_ticks != 0;
        own->io_site.timing.ticks += io_open_ticks(reader->process, own->io_site.open_since_ticks);
        return true;
    case ITEM_CONSTRUCT:
        if (reader->process->is_stopped)
            construct_restore_counts(&own->construct);
        return own->construct.count || own->construct.time_ticks;
    case ITEM_REGION:
        if (!thread)
            return false;
        named_region_catch_up(&own->region, thread);
        named_region_count_visits(&own->region, reader->process->run_end_ticks);
        *is_open = own->region.is_open != 0;
        if (*is_open)
            named_region_charge(&own->region, thread->at_run_end_ticks);
        return named_region_ticks(&own->region) != 0;
    case ITEM_SAMPLE:
        return own->sample.epoch == (uint16_t)reading->sample_epoch &&
               (!(own->sample.thread & OTHER_THREAD) ||
                other_thread_number(reader, own->sample.thread) != UNKNOWN);
    default:
        return true;
    }
}

static void add_to_totals(struct reading *reading, struct item item)
{
    const struct schema *schema = reading->reader->profile->schemas[row_kinds[item.kind]];
    struct item_figures figures = item_figures_of(item);
    item_add_bytes(item, &figures, reading->bytes);
    const struct column *column;
    for (int figure = 0; figure < ITEM_FIGURES && (column = column_of_figure(schema, figure));
         figure++) {
        uint64_t value = figures.values[figure],
                 *total = &reading->totals[item.kind].values[figure];
        bool is_in_ticks = column->unit == UNIT_NS && item.kind != ITEM_SAMPLE;
        *total = sum_u64(*total, is_in_ticks ? (uint64_t)reader_ns(reading->reader, value) : value);
    }
}

static void read_block(struct reading *reading, struct scan *scan, const struct block *block)
{
    union any_item own;
    struct item item = {item_kind_in(block), &own, block->thread};
    for (size_t index = 0; item.kind < ITEM_KIND_COUNT && index < block->record_count; index++) {
        const void *record = block->records + index * block->record_bytes;
        memcpy(&own, record, block->record_bytes);
        bool is_open;
        uint64_t key = bring_to_end(reading, item, &is_open) ? item_key_of(item) : 0;
        struct table_entry *entry = key ? table_claim(&reading->records, key) : NULL;
        if (!entry)
            continue;
        entry->value = tagged(record, item_is_of_main_thread(item));
        scan_item(scan, item, is_open);
        add_to_totals(reading, item);
    }
}

static void describe_wait(const struct mpi_wait_record *wait, struct timeline_mpi_wait_row *row)
{
    row->role = mpi_wait_role_name(wait);
    row->manner = mpi_wait_manner_name(wait);
    row->peer = wait->world_peer >= 0 ? wait->world_peer : UNKNOWN;
    row->size = wait->ranks > 0 ? wait->ranks : UNKNOWN;
    row->least_bytes = size_bar_least_bytes(wait->size_bar % SIZE_BARS);
}

static void describe_item(const struct reading *reading, enum item_kind kind,
                          const void *tagged_record, void *row)
{
    const struct schema *schema = reading->reader->profile->schemas[row_kinds[kind]];
    bool is_of_main_thread = (uintptr_t)tagged_record % 2;
    const void *record = (const char *)tagged_record - is_of_main_thread;
    const struct column *thread = column_with_role(schema, ROLE_THREAD);
    if (thread && is_of_main_thread)
        *column_number(thread, row) = 0;
    if (kind == ITEM_SAMPLE) {
        ((struct timeline_sample_row *)row)->stack =
            known_stack(((const struct sample_record *)record)->frame.stack);
    } else if (kind == ITEM_REGION) {
        ((struct timeline_region_row *)row)->region =
            known_region(((const struct named_region_record *)record)->region);
    } else {
        const struct site_label *label = record;
        const struct column *module = column_with_role(schema, ROLE_PLACE);
        *column_text(column_with_role(schema, ROLE_NAME), row) = label->name;
        reader_resolve(reading->reader, label->place, column_text(module, row),
                       column_number(module + 1, row));
    }
    if (kind == ITEM_MPI_WAIT)
        describe_wait(record, row);
}

/* With no record, the row is of the rest. */
static void add_row(const struct reading *reading, enum item_kind kind, const void *tagged_record,
                    size_t bin, const struct item_figures *figures)
{
    struct profile *profile = reading->reader->profile;
    const struct schema *schema = profile->schemas[row_kinds[kind]];
    union any_row row;
    FOR_EACH_COLUMN (column, schema)
        column_set_unknown(column, &row);
    uint64_t any = 0;
    const struct column *column;
    for (int figure = 0; figure < ITEM_FIGURES && (column = column_of_figure(schema, figure));
         figure++) {
        column_set_value(column, &row, figures->values[figure]);
        any |= figures->values[figure];
    }
    if (!any)
        return;
    struct bin_keys keys = copy_bin_keys(reading->copy, bin, COARSE_BITS);
    *column_number(schema->columns, &row) = !tagged_record;
    *column_number(column_with_role(schema, ROLE_RANK), &row) = reading->reader->process->rank;
    *column_number(column_with_role(schema, ROLE_TIME_BIN), &row) = keys.start_ns;
    *column_number(column_with_role(schema, ROLE_BIN_WIDTH), &row) = keys.width_ns;
    if (tagged_record)
        describe_item(reading, kind, tagged_record, &row);
    profile_add(profile, row_kinds[kind], &row);
}

/* Divides the totals of one kind among its entries. The first pass only sums their weights. */
struct dealing {
    const struct reading *reading;
    enum item_kind kind;
    struct division divisions[ITEM_FIGURES];
};

typedef void entry_function(struct dealing *dealing, const void *tagged_record, size_t bin,
                            const struct item_figures *weights);

static void weigh_entry(struct dealing *dealing, const void *tagged_record, size_t bin,
                        const struct item_figures *weights)
{
    (void)tagged_record, (void)bin;
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        dealing->divisions[figure].all_weight =
            sum_u64(dealing->divisions[figure].all_weight, weights->values[figure]);
}

static void deal_entry(struct dealing *dealing, const void *tagged_record, size_t bin,
                       const struct item_figures *weights)
{
    struct item_figures figures;
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        figures.values[figure] =
            division_next(&dealing->divisions[figure], weights->values[figure]);
    add_row(dealing->reading, dealing->kind, tagged_record, bin, &figures);
}

static void visit_entries(struct dealing *dealing, entry_function *visit)
{
    for (size_t bin = 0; bin < MOST_COARSE_BINS; bin++) {
        const struct top_list *list = dealing->reading->copy->bins.lists[bin];
        for (size_t index = 0; list && index < list->count; index++) {
            uint64_t key = list->keys[index];
            const void *record = item_kind_of(key) == dealing->kind
                                     ? table_find(&dealing->reading->records, key)
                                     : NULL;
            if (record)
                visit(dealing, record, bin, &list->figures[index]);
        }
        if (list)
            visit(dealing, NULL, bin, &list->rest[dealing->kind]);
    }
}

static void add_rows_of_kind(const struct reading *reading, enum item_kind kind)
{
    struct dealing dealing = {.reading = reading, .kind = kind};
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        dealing.divisions[figure].total = reading->totals[kind].values[figure];
    visit_entries(&dealing, weigh_entry);
    visit_entries(&dealing, deal_entry);
    struct item_figures left;
    for (int figure = 0; figure < ITEM_FIGURES; figure++)
        left.values[figure] = dealing.divisions[figure].total - dealing.divisions[figure].given;
    const struct bins *bins = &reading->copy->bins;
    add_row(reading, kind, NULL, bins_index(bins, bins->process->run_end_ticks, COARSE_BITS),
            &left);
}

static int64_t first_rss_bytes(const uint64_t rss_bytes[MOST_BINS])
{
    for (size_t bin = 0; bin < MOST_BINS; bin++)
        if (rss_bytes[bin])
            return (int64_t)min_u64(rss_bytes[bin], INT64_MAX);
    return UNKNOWN;
}

static void add_bytes_rows(const struct reading *reading, const uint64_t profiled[MOST_BINS])
{
    const struct bins_copy *copy = reading->copy;
    uint64_t bytes[BYTE_KIND_COUNT][MOST_BINS];
    for (size_t kind = 0; kind < BYTE_KIND_COUNT; kind++)
        copy_divide(copy, reading->bytes[kind], copy_values(copy, SERIES_BYTES + kind), 0,
                    bytes[kind]);
    /* A bin with no reading has the one before. The kernel's peak may lag behind a reading. */
    const uint64_t *readings = copy_values(copy, SERIES_RSS);
    int64_t rss_bytes = first_rss_bytes(readings), peak_bytes = copy->bins.process->peak_rss_bytes;
    for (size_t bin = 0; bin < MOST_BINS; bin++) {
        if (readings[bin])
            rss_bytes = (int64_t)min_u64(readings[bin], INT64_MAX);
        struct bin_keys keys = copy_bin_keys(copy, bin, 0);
        struct timeline_bytes_row row = {copy->bins.process->rank,
                                         keys.start_ns,
                                         keys.width_ns,
                                         bytes[BYTES_SENT][bin],
                                         bytes[BYTES_RECEIVED][bin],
                                         bytes[BYTES_READ][bin],
                                         bytes[BYTES_WRITTEN][bin],
                                         peak_bytes > 0 && rss_bytes > peak_bytes ? peak_bytes
                                                                                  : rss_bytes};
        if (profiled[bin] || row.bytes_sent || row.bytes_received || row.bytes_read ||
            row.bytes_written)
            profile_add(reading->reader->profile, ROWS_TIMELINE_BYTES, &row);
    }
}

void item_rows_add(struct bins_copy *copy, const uint64_t profiled[MOST_BINS])
{
    struct state_reader *reader = copy->reader;
    struct reading reading = {.copy = copy, .reader = reader};
    table_init(&reading.records);
    FOR_EACH_RECORD (sampling_record, sampling, reader, RECORD_SAMPLING)
        reading.sample_epoch = sampling->epoch;
    struct scan scan = scan_begin(&copy->bins, reader->process->run_end_ticks);
    for (size_t index = 0; index < reader->block_count; index++)
        read_block(&reading, &scan, reader->blocks[index]);
    scan_end(&scan);
    for (int kind = 0; kind < ITEM_KIND_COUNT; kind++)
        add_rows_of_kind(&reading, kind);
    add_bytes_rows(&reading, profiled);
    table_release(&reading.records);
}
