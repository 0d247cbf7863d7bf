/* The schemas of the timeline. A bin's keys come last, so the bins of one thing lie together. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/timeline/axis.h"
#include "common/sources/timeline/checks.h"
#include "common/sources/timeline/item_rows.h"
#include "common/sources/timeline/size.h"
#include "common/sources/timeline/state_rows.h"

#include <stdlib.h>
#include <string.h>

/* Bins of several runs would hold more time than they are wide. */
#define DEFINE_TABLE(name, ...) DEFINE_SCHEMA_WITH(name, SCHEMA_SNAPSHOT, __VA_ARGS__)

#define BIN_KEY                                                                                    \
    OPTIONAL(start_ns, KEY, UNIT(NS), ROLE(TIME_BIN)),                                             \
        OPTIONAL(width_ns, KEY, UNIT(NS), ROLE(BIN_WIDTH))
#define THREADS_KEY OPTIONAL(thread, KEY, ROLE(THREAD))
#define REST_KEY REQUIRED(rest, KEY, UNIT(FLAG))
#define SITE_KEY(name) REST_KEY, OPTIONAL(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY
#define TIME(member) REQUIRED(member, SUM, UNIT(NS))
#define COUNT(member) REQUIRED(member, SUM, UNIT(COUNT))
#define BYTES(member) REQUIRED(member, SUM, UNIT(BYTES))

#define ROW struct timeline_clock_row
DEFINE_TABLE(timeline_clocks, RANK_KEY, REQUIRED(start_ns, MIN, UNIT(NS)),
             REQUIRED(end_ns, MAX, UNIT(NS)), OPTIONAL(uncertainty_ns, MAX, UNIT(NS)),
             OPTIONAL(zero_ticks, MIN, ROLE(IDENTITY)), OPTIONAL(span_ticks, MIN, ROLE(IDENTITY)),
             OPTIONAL(span_ns, MIN, UNIT(NS), ROLE(IDENTITY)));
#undef ROW

#define ROW struct timeline_state_row
DEFINE_TABLE(timeline_states, RANK_KEY, THREADS_KEY, REQUIRED(state, KEY, ROLE(STATE)), BIN_KEY,
             TIME(time_ns));
#undef ROW

#define ROW struct timeline_bytes_row
DEFINE_TABLE(timeline_bytes, RANK_KEY, BIN_KEY, BYTES(bytes_sent), BYTES(bytes_received),
             BYTES(bytes_read), BYTES(bytes_written), OPTIONAL(rss_bytes, MAX, UNIT(BYTES)));
#undef ROW

#define ROW struct timeline_extreme_row
DEFINE_TABLE(timeline_extremes, REQUIRED(figure, KEY), THREADS_KEY, BIN_KEY, COUNT(ranks),
             COUNT(sum), REQUIRED(min, MIN), REQUIRED(max, MAX));
#undef ROW

#define ROW struct timeline_thread_row
DEFINE_TABLE(timeline_threads, RANK_KEY, THREADS_KEY, BIN_KEY, TIME(useful_ns));
#undef ROW

#define ROW struct timeline_mpi_call_row
DEFINE_TABLE(timeline_mpi_calls, SITE_KEY(name), THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(calls),
             BYTES(bytes_sent), BYTES(bytes_received));
#undef ROW

#define ROW struct timeline_mpi_wait_row
DEFINE_TABLE(timeline_mpi_waits, SITE_KEY(name), OPTIONAL(role, KEY), OPTIONAL(manner, KEY),
             OPTIONAL(peer, KEY, ROLE(PEER)), OPTIONAL(size, KEY),
             OPTIONAL(least_bytes, KEY, UNIT(BYTES)), BIN_KEY, TIME(time_ns), COUNT(calls),
             BYTES(bytes));
#undef ROW

#define ROW struct timeline_io_site_row
DEFINE_TABLE(timeline_io_sites, SITE_KEY(name), THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(calls),
             BYTES(bytes_read), BYTES(bytes_written));
#undef ROW

#define ROW struct timeline_construct_row
DEFINE_TABLE(timeline_constructs, SITE_KEY(kind), THREADS_KEY, BIN_KEY, TIME(time_ns), COUNT(count),
             TIME(work_ns), TIME(wait_ns));
#undef ROW

#define ROW struct timeline_region_row
DEFINE_TABLE(timeline_regions, REST_KEY, OPTIONAL(region, KEY, ROLE(REGION)), RANK_KEY, THREADS_KEY,
             BIN_KEY, TIME(time_ns), COUNT(calls), TIME(useful_ns), TIME(mpi_ns));
#undef ROW

#define ROW struct timeline_sample_row
DEFINE_TABLE(timeline_samples, REST_KEY, STACK_KEY, RANK_KEY, THREADS_KEY, BIN_KEY, TIME(time_ns));
#undef ROW

/* The items' rows are made now, so that the ids of regions are settled in them as in all others. */
static void read_timeline(struct state_reader *reader, const void *record)
{
    const struct timeline_record *timeline = record;
    if (reader->kept[0])
        return;
    reader->kept[0] = record;
    struct timeline_clock_row clock =
        axis_of(reader->process, timeline, reader->process->last_mark);
    profile_add(reader->profile, ROWS_TIMELINE_CLOCKS, &clock);
    if (!timeline->is_on)
        return;
    struct bins_copy *copy = reader->bins = malloc(sizeof *copy);
    reader->profile->out_of_memory |= !copy;
    if (!copy)
        return;
    uint64_t profiled[MOST_BINS];
    copy_open(copy, reader, timeline);
    states_add_last(copy);
    states_find_profiled(copy, profiled);
    item_rows_add(copy, profiled);
}

/* A region whose name proved false has given its time to no region. */
static void drop_false_regions(struct row_set *set)
{
    struct timeline_region_row *rows = set->rows;
    size_t kept = 0;
    for (size_t index = 0; index < set->count; index++)
        if (rows[index].rest || rows[index].region != UNKNOWN)
            rows[kept++] = rows[index];
    set->count = kept;
}

static void finish_reader(struct state_reader *reader)
{
    if (!reader->bins)
        return;
    state_rows_add(reader->bins);
    drop_false_regions(&reader->profile->sets[ROWS_TIMELINE_REGIONS]);
    copy_release(reader->bins);
    free(reader->bins);
}

static void withdraw_timeline(struct profile *profile, const char *reason)
{
    for (enum row_kind kind = ROWS_TIMELINE_CLOCKS; kind <= ROWS_TIMELINE_SAMPLES; kind++)
        profile->sets[kind].count = 0;
    const char *off = string_pool_intern(&profile->strings, "off");
    reason = string_pool_intern(&profile->strings, reason);
    FOR_EACH_ROW (source_row, row, profile, ROWS_SOURCES)
        if (off && strcmp(row->name, TIMELINE_SOURCE) == 0)
            *(struct source_row *)row = (struct source_row){row->name, off, reason, row->ranks};
}

static void prepare_sum(struct profile *sum, struct profile *run)
{
    static const char reason[] = "a sum of runs has no time axis; each run's own profile has one";
    withdraw_timeline(sum, reason);
    withdraw_timeline(run, reason);
}

const struct source_rows timeline_rows = {
    .records =
        {
            {RECORD_TIMELINE, sizeof(struct timeline_record), read_timeline},
            {RECORD_SERIES, SERIES_RECORD_BYTES(MOST_BINS), NULL},
            {RECORD_THREAD_SERIES, SERIES_RECORD_BYTES(MOST_COARSE_BINS), NULL},
            {RECORD_TOP_LIST, sizeof(struct top_list), NULL},
        },
    .finish_reader = finish_reader,
    .before_fold = timeline_add_extremes,
    .bound = timeline_bound,
    .check = first_timeline_fault,
    .prepare_sum = prepare_sum,
};
