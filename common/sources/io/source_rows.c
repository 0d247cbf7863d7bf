/* The schemas of file I/O, and the readers that turn its records into rows. */
#include "common/profile/source_rows.h"
#include "common/sources/io/folders.h"
#include "common/sources/io/rows.h"

#define ROW struct io_site_row
DEFINE_SCHEMA(io_sites, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY, THREAD_KEY,
              REGION_KEY, REQUIRED(operation, MAX), REQUIRED(buffered, MAX, UNIT(FLAG)),
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(timed_calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)), OPTIONAL(max_ns, MAX, UNIT(NS)),
              REQUIRED(bytes_read, SUM, UNIT(BYTES)), REQUIRED(bytes_written, SUM, UNIT(BYTES)),
              REQUIRED(calls_before_init, SUM, UNIT(COUNT)),
              REQUIRED(bytes_before_init, SUM, UNIT(BYTES)),
              REQUIRED(before_init_ns, SUM, UNIT(NS)), OPTIONAL(path, MIN),
              OPTIONAL(other_path, MAX));
#undef ROW

#define ROW struct io_size_row
DEFINE_SCHEMA(io_sizes, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY,
              REQUIRED(least_bytes, KEY, UNIT(BYTES)), REQUIRED(calls, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct io_file_row
#define FILE_FIGURES                                                                               \
    REQUIRED(opens, SUM, UNIT(COUNT)), REQUIRED(reads, SUM, UNIT(COUNT)),                          \
        REQUIRED(writes, SUM, UNIT(COUNT)), REQUIRED(syncs, SUM, UNIT(COUNT)),                     \
        REQUIRED(other_calls, SUM, UNIT(COUNT)), REQUIRED(bytes_read, SUM, UNIT(BYTES)),           \
        REQUIRED(bytes_written, SUM, UNIT(BYTES)), REQUIRED(time_ns, SUM, UNIT(NS)),               \
        REQUIRED(read_ns, SUM, UNIT(NS)), REQUIRED(write_ns, SUM, UNIT(NS)),                       \
        REQUIRED(sync_ns, SUM, UNIT(NS)), REQUIRED(before_init_ns, SUM, UNIT(NS)),                 \
        OPTIONAL(ranks, SUM, UNIT(COUNT)), OPTIONAL(writers, SUM, UNIT(COUNT))
DEFINE_SCHEMA(io_files, OPTIONAL(path, KEY, ROLE(NAME)), RANK_KEY, THREAD_KEY, FILE_FIGURES);
DEFINE_SCHEMA(io_file_totals, OPTIONAL(path, KEY, ROLE(NAME)), REQUIRED(first_rank, MIN),
              REQUIRED(first_thread, WITH_PREVIOUS), FILE_FIGURES);
#undef ROW

enum { KEPT_NAMES }; /* in the reader: the record that was last looked in */

static const char *path_of(struct state_reader *reader, uint32_t file)
{
    const struct io_names_record *names = reader->kept[KEPT_NAMES];
    uint32_t number = file / IO_NAMES_STRIDE, start = file % IO_NAMES_STRIDE;
    if (number == 0 || start >= sizeof names->text)
        return NULL;
    if (!names || names->number != number)
        FOR_EACH_RECORD (io_names_record, found, reader, RECORD_IO_NAMES)
            if (found->number == number)
                names = reader->kept[KEPT_NAMES] = found;
    return names && names->number == number ? known_text(names->text + start) : NULL;
}

static void read_paths(struct state_reader *reader, const struct io_site_record *site,
                       struct io_site_row *row)
{
    const char *one = path_of(reader, site->least_file);
    const char *other = path_of(reader, site->greatest_file);
    bool is_in_order = !one || !other || strcmp(one, other) <= 0;
    row->path = is_in_order ? one : other;
    row->other_path = is_in_order ? other : one;
}

static void read_site(struct state_reader *reader, const void *record)
{
    static const char *const operations[IO_OPERATION_COUNT] = {
        [IO_OPEN] = "open",   [IO_CLOSE] = "close", [IO_READ] = "read", [IO_WRITE] = "write",
        [IO_FLUSH] = "flush", [IO_SYNC] = "sync",   [IO_SEEK] = "seek", [IO_METADATA] = "metadata"};
    const struct io_site_record *site = record;
    struct timing timing = site->timing;
    uint64_t last_ticks = io_open_ticks(reader->process, site->open_since_ticks);
    uint64_t longest_ticks = max_u64(timing.max_ticks, last_ticks);
    struct io_site_row row = {
        .name = site->label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .named_region = known_region(site->named_region),
        .operation = operations[site->operation % IO_OPERATION_COUNT],
        .buffered = site->is_buffered != 0,
        .calls = timing.calls,
        .timed_calls = min_u64(timing.timed_calls + (last_ticks != 0), timing.calls),
        .time_ns = reader_ns(reader, timing.ticks + last_ticks),
        .max_ns = longest_ticks ? reader_ns(reader, longest_ticks) : UNKNOWN,
        .bytes_read = site->bytes_read,
        .bytes_written = site->bytes_written,
        .calls_before_init = min_u64(site->calls_before_init, timing.calls),
        .bytes_before_init = site->bytes_before_init,
        .before_init_ns = reader_ns(reader, site->before_init_ticks),
    };
    if (!row.name[0] || !(row.calls || row.time_ns || row.bytes_read || row.bytes_written))
        return;
    reader_resolve(reader, site->label.place, &row.module, &row.offset);
    read_paths(reader, site, &row);
    profile_add(reader->profile, ROWS_IO_SITES, &row);
    for (int bar = 0; bar < IO_SIZE_BARS; bar++)
        if (site->sizes[bar])
            profile_add(reader->profile, ROWS_IO_SIZES,
                        &(struct io_size_row){row.name, row.module, row.offset,
                                              bar ? INT64_C(1) << (bar - 1) : 0, site->sizes[bar]});
}

static void read_file(struct state_reader *reader, const void *record)
{
    struct io_file_record file = *(const struct io_file_record *)record;
    file.ticks[file.open_operation % IO_OPERATION_COUNT] +=
        io_open_ticks(reader->process, file.open_since_ticks);
    wide_int calls = 0, time_ns = 0, ns[IO_OPERATION_COUNT];
    for (int operation = 0; operation < IO_OPERATION_COUNT; operation++) {
        calls += file.calls[operation];
        time_ns += ns[operation] = reader_ns(reader, file.ticks[operation]);
    }
    struct io_file_row row = {
        .path = path_of(reader, file.file),
        .rank = reader->process->rank,
        .thread = reader->thread,
        .opens = file.calls[IO_OPEN],
        .reads = file.calls[IO_READ],
        .writes = file.calls[IO_WRITE],
        .syncs = file.calls[IO_SYNC],
        .bytes_read = file.bytes_read,
        .bytes_written = file.bytes_written,
        .time_ns = time_ns,
        .read_ns = ns[IO_READ],
        .write_ns = ns[IO_WRITE] + ns[IO_FLUSH],
        .sync_ns = ns[IO_SYNC],
        .before_init_ns = reader_ns(reader, file.before_init_ticks),
        .ranks = UNKNOWN,
        .writers = UNKNOWN,
    };
    row.other_calls = calls - row.opens - row.reads - row.writes - row.syncs;
    if (calls || time_ns || row.bytes_read || row.bytes_written)
        profile_add(reader->profile, ROWS_IO_FILES, &row);
}

static void finish_files(struct state_reader *reader, const void *record)
{
    const struct process_record *process = record;
    row_set_normalize(&reader->profile->sets[ROWS_IO_FILES], &io_files_schema);
    io_total_files(reader->profile, process->rank);
}

static wide_int more_than(wide_int count, wide_int earlier)
{
    return count == UNKNOWN || earlier == UNKNOWN ? UNKNOWN : count > earlier ? count - earlier : 0;
}

/* A file that each rank used in two runs was not used by twice as many. */
static void prepare_sum(struct profile *sum, struct profile *run)
{
    FOR_EACH_ROW (io_file_row, earlier, sum, ROWS_IO_FILE_TOTALS) {
        struct io_file_row *file = (void *)profile_find(run, ROWS_IO_FILE_TOTALS, earlier);
        if (!file)
            continue;
        file->ranks = (int64_t)more_than(file->ranks, earlier->ranks);
        file->writers = more_than(file->writers, earlier->writers);
    }
}

const struct source_rows io_rows = {
    .records =
        {
            {RECORD_IO_NAMES, sizeof(struct io_names_record), NULL},
            {RECORD_IO_SITE, sizeof(struct io_site_record), read_site},
            {RECORD_IO_FILE, sizeof(struct io_file_record), read_file},
            {RECORD_PROCESS, sizeof(struct process_record), finish_files},
        },
    .bound = io_bound_files,
    .prepare_sum = prepare_sum,
};
