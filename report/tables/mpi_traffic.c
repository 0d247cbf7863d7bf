/* Rank pairs, communicators and MPI's files. */
#include "common/base/clock.h"
#include "report/base/catalogue.h"
#include "report/tables/cells.h"
#include "report/tables/subjects.h"

#include <stdlib.h>

ROW_FUNCTION(describe_pair, const struct mpi_pair_row *pair)
{
    PUT(row, "from", "From", RANK(pair->from), .role = CELL_KEY, .csv_column = "rank");
    PUT(row, "to", "To", RANK(pair->to), .role = CELL_KEY, .csv_column = "peer");
    PUT(row, "bytes", "Bytes", BYTES(pair->bytes), .role = CELL_COST, .csv_column = "bytes_sent");
    PUT(row, "messages", "Messages", COUNT(pair->messages), .csv_column = "calls");
}

ROW_FUNCTION(describe_communicator, const struct group *communicator)
{
    const struct group_key *key = communicator->key;
    const struct mpi_communicator_row *sum = communicator->sum;
    const char *nameless = key->number == UNKNOWN ? "(other communicators)" : "(unnamed)";
    PUT(row, "name", "Name", NAME(key->name), .role = CELL_KEY,
        .label = key->name ? NULL : nameless);
    put_place(row, "Created at", &key->place);
    PUT(row, "size", "Size", COUNT(key->number), .role = CELL_KEY);
    PUT(row, "other", NULL, FLAG(key->number == UNKNOWN));
    PUT(row, "time_s", "Time", TIME(sum->time_ns), .role = CELL_COST);
    PUT(row, "calls", "Calls", COUNT(sum->calls));
    PUT(row, "bytes_sent", "Sent", BYTES(sum->bytes_sent));
    PUT(row, "bytes_received", "Received", BYTES(sum->bytes_received));
}

/* The rate of one rank, as time is summed over ranks. Negative if no time was measured. */
static double bytes_per_s(wide_int bytes, wide_int time_ns)
{
    return time_ns > 0 ? (double)bytes * NS_PER_S / (double)time_ns : -1;
}

#define FILE_TIME (COLUMN(mpi_file_row, read_ns) | COLUMN(mpi_file_row, write_ns))

struct file_wait {
    int64_t file;
    double wait_ns;
};

struct file_waits {
    struct catalogue by_file; /* in order */
    bool has_unnamed;         /* some are of reads or writes, but do not say of which file */
};

static int by_file(const void *left, const void *right)
{
    return figure_order(((const struct file_wait *)left)->file,
                        ((const struct file_wait *)right)->file);
}

static int file_against_item(const void *file, const void *item)
{
    return by_file(file, *(void *const *)item);
}

/* NULL if the profile cannot tell. Waiting shows only beside the other ranks' calls. */
static const struct file_waits *sum_file_waits(const struct analysis *analysis, struct arena *arena)
{
    const struct analysis *whole = analysis_of_job(analysis);
    struct selection selection = analysis->comparison.selection;
    struct file_waits *sums = arena_array(arena, 1, sizeof *sums);
    if (!sums || whole->mpi_wait_ns == UNKNOWN || !whole->profile->sets[ROWS_MPI_FILE_WAITS].count)
        return NULL;
    sums->by_file = CATALOGUE_OF(struct file_wait, wait_ns, arena);
    for (size_t index = 0; index < whole->waits.count; index++) {
        const struct wait *wait = &whole->waits.items[index];
        const struct mpi_file_wait_row *row = wait->file_row;
        if (!row || (whole != analysis && row->rank != selection.rank))
            continue;
        sums->has_unnamed |= row->file == UNKNOWN && row->bytes > 0 && row->size != 1;
        struct file_wait *sum = catalogue_item(&sums->by_file, &(struct file_wait){row->file, 0});
        if (sum)
            sum->wait_ns += wait->wait_ns;
    }
    catalogue_close(&sums->by_file, by_file);
    return sums;
}

static wide_int wait_in_file_ns(const struct file_waits *waits, const struct group *file)
{
    if (!waits)
        return UNKNOWN;
    const struct mpi_file_row *sum = file->sum;
    struct file_wait *const *found =
        waits->by_file.count
            ? bsearch(&(struct file_wait){(int64_t)mpi_file_number(sum->path), 0},
                      waits->by_file.items, waits->by_file.count, sizeof(void *), file_against_item)
            : NULL;
    if (!found)
        return waits->has_unnamed ? UNKNOWN : 0;
    return figure_min(figure_of((*found)->wait_ns), group_value(file, FILE_TIME));
}

ROW_FUNCTION(describe_file, const struct group *file)
{
    const struct mpi_file_row *sum = file->sum;
    PUT(row, "path", "Path", NAME(sum->path), .role = CELL_KEY, .csv_column = "name",
        .label = sum->path ? NULL : "(other files)");
    PUT(row, "other", NULL, FLAG(!sum->path));
    PUT(row, "time_s", NULL, TIME(group_value(file, FILE_TIME)), .role = CELL_COST);
    PUT(row, "reads", "Reads", COUNT(sum->reads));
    PUT(row, "bytes_read", "Read", BYTES(sum->bytes_read));
    PUT(row, "read_s", "Time", TIME(sum->read_ns));
    PUT(row, "read_bytes_per_s", "Bandwidth",
        BYTE_RATE(bytes_per_s(sum->bytes_read, sum->read_ns)));
    PUT(row, "writes", "Writes", COUNT(sum->writes));
    PUT(row, "bytes_written", "Written", BYTES(sum->bytes_written));
    PUT(row, "write_s", "Time", TIME(sum->write_ns));
    PUT(row, "write_bytes_per_s", "Bandwidth",
        BYTE_RATE(bytes_per_s(sum->bytes_written, sum->write_ns)));
    PUT(row, "wait_s", "Waiting", TIME(wait_in_file_ns(row->context, file)), .estimated = true);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct mpi_pair_row *a = *(void *const *)left, *b = *(void *const *)right;
    int order = figure_order(b->bytes, a->bytes);
    if (!order)
        order = figure_order(b->messages, a->messages);
    return order ? order : (a > b) - (a < b);
}

void mpi_traffic_tables(struct report_tables *tables, const struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    struct arena *arena = &tables->arena;
    const struct mpi_pair_row *pairs = profile->sets[ROWS_MPI_PAIRS].rows;
    size_t count = profile->sets[ROWS_MPI_PAIRS].count;
    const struct mpi_pair_row **heaviest = arena_array(arena, count, sizeof(void *));
    if (!heaviest)
        return;
    for (size_t index = 0; index < count; index++)
        heaviest[index] = &pairs[index];
    qsort(heaviest, count, sizeof(void *), heaviest_first);
    struct groups communicators = groups_gather_sorted(
        profile, ROWS_MPI_COMMUNICATORS, true, COLUMN(mpi_communicator_row, time_ns), arena);
    struct groups files = groups_gather_sorted(profile, ROWS_MPI_FILES, false, FILE_TIME, arena);
    ADD_TABLE(tables, "mpi.pairs", "mpi_pair", "Heaviest rank pairs, point to point",
              ITEMS(pairs, count, describe_pair), .shown = POINTERS(heaviest, count, describe_pair),
              .key_columns = 2, .row_limit = SHORT_TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "mpi.communicators", "mpi_communicator", "Communicators",
              ITEMS(communicators.items, communicators.count, describe_communicator),
              .key_columns = 3, .row_limit = SHORT_TABLE_ROWS, .sums_cost = true);
    ADD_TABLE(tables, "mpi.files", "mpi_file", "MPI files, with bandwidth per rank",
              ITEMS(files.items, files.count, describe_file), .cost_title = "Time in MPI files",
              .context = sum_file_waits(analysis, arena), .row_limit = SHORT_TABLE_ROWS,
              .sums_cost = true);
}
