/* Message sizes, rank pairs, communicators and files. */
#include "report/base/figures.h"
#include "report/text/sections.h"

#include <stdlib.h>

struct site_size {
    const struct group_key *site;
    struct size_bar bar;
};

static int by_messages(const void *left, const void *right)
{
    const struct site_size *a = left, *b = right;
    int order = figure_order(b->bar.messages, a->bar.messages);
    if (!order)
        order = group_key_order(a->site, b->site);
    return order ? order : figure_order(a->bar.least_bytes, b->bar.least_bytes);
}

static void fill_size(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct site_size *size = row;
    wide_int end_bytes = figure_max(1, size->bar.least_bytes);
    figure_add(&end_bytes, size->bar.least_bytes);
    *cell++ = phrase_text(size->site->name);
    *cell++ = phrase_site(&size->site->place);
    *cell++ = phrase_bytes(size->bar.least_bytes);
    *cell++ = phrase_bytes(end_bytes);
    *cell++ = phrase_count(size->bar.messages);
    *cell = phrase_function(&size->site->place);
}

static wide_int size_messages(const void *row)
{
    return ((const struct site_size *)row)->bar.messages;
}

static struct phrase spell_messages(wide_int messages)
{
    return phrase_count_of(messages, "message");
}

static void write_sizes(struct page *page, const struct analysis *analysis)
{
    static const struct grid_column columns[] = {
        {"Call", GRID_LABEL, false},      {"Where", GRID_LABEL, false},
        {"At least", GRID_FIGURE, false}, {"Under", GRID_FIGURE, false},
        {"Messages", GRID_FIGURE, false}, {"Function", GRID_NAME, false},
    };
    struct site_size *sizes =
        arena_array(&page->arena, analysis->profile->sets[ROWS_MPI_SIZES].count, sizeof *sizes);
    if (!sizes)
        return;
    size_t count = 0;
    for (size_t index = 0; index < analysis->sites.count; index++) {
        const struct call_summary *site = &analysis->sites.items[index];
        for (size_t bar = 0; bar < site->size_count; bar++)
            sizes[count++] = (struct site_size){site->key, site->sizes[bar]};
    }
    qsort(sizes, count, sizeof *sizes, by_messages);
    grid_write(page, &(struct grid){"Message sizes, most frequent first", GRID_COLUMNS(columns),
                                    .key_columns = 2, GRID_ROWS(sizes, count),
                                    .row_limit = TABLE_ROWS, .fill = fill_size,
                                    .amount = size_messages, .spell_amount = spell_messages});
}

static void fill_pair(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct mpi_pair_row *pair = *(const struct mpi_pair_row *const *)row;
    *cell++ = phrase_rank(pair->from);
    *cell++ = phrase_rank(pair->to);
    *cell++ = phrase_bytes(pair->bytes);
    *cell = phrase_count(pair->messages);
}

static wide_int pair_bytes(const void *row)
{
    return (*(const struct mpi_pair_row *const *)row)->bytes;
}

static void write_pairs(struct page *page, const struct mpi_traffic *traffic)
{
    static const struct grid_column columns[] = {
        {"From", GRID_FIGURE, false},
        {"To", GRID_FIGURE, false},
        {"Bytes", GRID_FIGURE, false},
        {"Messages", GRID_FIGURE, false},
    };
    grid_write(page,
               &(struct grid){"Heaviest rank pairs, point to point", GRID_COLUMNS(columns),
                              .key_columns = 2, GRID_ROWS(traffic->pairs, traffic->pair_count),
                              .row_limit = SHORT_TABLE_ROWS, .fill = fill_pair,
                              .amount = pair_bytes, .spell_amount = phrase_bytes});
}

static void fill_communicator(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct communicator_summary *sum = row;
    const char *nameless = sum->key->number == UNKNOWN ? "(other communicators)" : "(unnamed)";
    *cell++ = phrase_text(sum->key->name ? sum->key->name : nameless);
    *cell++ = phrase_where(&sum->key->place);
    *cell++ = phrase_count(sum->key->number);
    *cell++ = phrase_time(sum->sum.time_ns);
    *cell++ = phrase_count(sum->sum.calls);
    *cell++ = phrase_bytes(sum->sum.bytes_sent);
    *cell = phrase_bytes(sum->sum.bytes_received);
}

static wide_int communicator_time_ns(const void *row)
{
    return ((const struct communicator_summary *)row)->sum.time_ns;
}

static void write_communicators(struct page *page, const struct mpi_traffic *traffic)
{
    static const struct grid_column columns[] = {
        {"Name", GRID_NAME, false},       {"Created at", GRID_LABEL, false},
        {"Size", GRID_FIGURE, false},     {"Time", GRID_FIGURE, false},
        {"Calls", GRID_FIGURE, false},    {"Sent", GRID_FIGURE, false},
        {"Received", GRID_FIGURE, false},
    };
    grid_write(page, &(struct grid){"Communicators", GRID_COLUMNS(columns), .key_columns = 3,
                                    GRID_ROWS(traffic->communicators, traffic->communicator_count),
                                    .row_limit = SHORT_TABLE_ROWS, .fill = fill_communicator,
                                    .amount = communicator_time_ns, .spell_amount = phrase_time});
}

static struct phrase *transfer_cells(struct phrase *cell, wide_int calls, wide_int bytes,
                                     wide_int time_ns)
{
    double rate = transfers_bytes_per_s(bytes, time_ns);
    *cell++ = phrase_count(calls);
    *cell++ = phrase_bytes(bytes);
    *cell++ = phrase_time(time_ns);
    *cell++ = rate < 0 || rate >= 0x1p63
                  ? phrase_text(NULL)
                  : phrase_format("%s/s", phrase_bytes(figure_of(rate)).text);
    return cell;
}

static void fill_file(const void *row, const void *context, struct phrase *cell)
{
    (void)context;
    const struct file_summary *file = row;
    *cell++ = phrase_text(file->sum.path ? file->sum.path : "(other files)");
    transfer_cells(transfer_cells(cell, file->sum.reads, file->sum.bytes_read, file->sum.read_ns),
                   file->sum.writes, file->sum.bytes_written, file->sum.write_ns);
}

static wide_int file_time_ns(const void *row)
{
    return ((const struct file_summary *)row)->time_ns;
}

static void write_files(struct page *page, const struct mpi_traffic *traffic)
{
    static const struct grid_column columns[] = {
        {"Path", GRID_NAME, false},        {"Reads", GRID_FIGURE, false},
        {"Read", GRID_FIGURE, false},      {"Time", GRID_FIGURE, false},
        {"Bandwidth", GRID_FIGURE, false}, {"Writes", GRID_FIGURE, false},
        {"Written", GRID_FIGURE, false},   {"Time", GRID_FIGURE, false},
        {"Bandwidth", GRID_FIGURE, false},
    };
    grid_write(page,
               &(struct grid){"MPI files, with bandwidth per rank", GRID_COLUMNS(columns),
                              .key_columns = 1, GRID_ROWS(traffic->files, traffic->file_count),
                              .row_limit = SHORT_TABLE_ROWS, .fill = fill_file,
                              .amount = file_time_ns, .spell_amount = phrase_time});
}

void text_mpi_traffic(struct page *page, const struct analysis *analysis)
{
    write_sizes(page, analysis);
    write_pairs(page, &analysis->traffic);
    write_communicators(page, &analysis->traffic);
    write_files(page, &analysis->traffic);
}
