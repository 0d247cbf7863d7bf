/* The schemas of a trace's rows, and the readers that make them. */
#include "common/profile/source_rows.h"
#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/profile/state/selective.h"
#include "common/sources/trace/last_events.h"
#include "common/sources/trace/tail.h"

#include <string.h>

#define ROW struct trace_row
DEFINE_SCHEMA_WITH(traces, SCHEMA_SNAPSHOT, RANK_KEY, REQUIRED(fingerprint, SUM, UNIT(COUNT)),
                   REQUIRED(limit_bytes, MAX, UNIT(BYTES)), REQUIRED(bytes, SUM, UNIT(BYTES)),
                   REQUIRED(events, SUM, UNIT(COUNT)), REQUIRED(dropped_events, SUM, UNIT(COUNT)),
                   REQUIRED(dropped_samples, SUM, UNIT(COUNT)),
                   OPTIONAL(dropped_from_ns, MIN, UNIT(NS)), OPTIONAL(dropped_to_ns, MAX, UNIT(NS)),
                   OPTIONAL(problem, MIN));
#undef ROW

#define ROW struct trace_site_row
DEFINE_SCHEMA_WITH(trace_sites, SCHEMA_SHARED | SCHEMA_SNAPSHOT, REQUIRED(site, KEY),
                   REQUIRED(kind, MIN), OPTIONAL(name, MIN), PLACE_COLUMNS(module, offset, MIN),
                   OPTIONAL(region, MIN));
#undef ROW

#define ROW struct trace_thread_row
DEFINE_SCHEMA_WITH(trace_threads, SCHEMA_SNAPSHOT, RANK_KEY, REQUIRED(recorded, KEY),
                   REQUIRED(reported, MIN));
#undef ROW

#define ROW struct last_event_row
DEFINE_SCHEMA_WITH(last_events, SCHEMA_SNAPSHOT, RANK_KEY, THREAD_KEY, REQUIRED(position, KEY),
                   REQUIRED(site, MIN), OPTIONAL(start_ns, MIN, UNIT(NS)),
                   REQUIRED(time_ns, MIN, UNIT(NS)), REQUIRED(is_open, MIN, UNIT(FLAG)),
                   REQUIRED(calls, MIN, UNIT(COUNT)), OPTIONAL(to, MIN), OPTIONAL(from, MIN),
                   REQUIRED(any_source, MIN, UNIT(FLAG)), OPTIONAL(tag, MIN),
                   OPTIONAL(bytes, MIN, UNIT(BYTES)));
#undef ROW

const char *const trace_kind_names[TRACED_KIND_COUNT] = {[TRACED_MPI] = "mpi",
                                                         [TRACED_OPENMP] = "openmp",
                                                         [TRACED_IO] = "io",
                                                         [TRACED_REGION] = "region"};

/* Rows have no negative numbers. */
static int64_t row_ns(const struct trace_clock *clock, uint64_t ticks)
{
    int64_t ns = trace_clock_ns(clock, ticks);
    return ns > 0 ? ns : 0;
}

static void add_file(struct state_reader *reader, const struct trace_record *trace)
{
    struct trace_tail tail = {reader->blocks, reader->block_count, .take = NULL};
    trace_tail_choose(&tail, trace);
    struct trace_clock clock = trace_clock_of(reader->blocks, reader->block_count);
    bool has_losses = tail.lost.to_ticks != 0;
    struct trace_row row = {
        .rank = reader->process->rank,
        .fingerprint = (uint32_t)trace->fingerprint,
        .limit_bytes = (int64_t)trace->limit_bytes,
        .bytes = tail.file_bytes,
        .events = tail.events,
        .dropped_events = tail.lost.events,
        .dropped_samples = tail.lost.samples,
        .dropped_from_ns = has_losses ? row_ns(&clock, tail.lost.from_ticks) : UNKNOWN,
        .dropped_to_ns = has_losses ? row_ns(&clock, tail.lost.to_ticks) : UNKNOWN,
        .problem = has_losses && trace->error_number ? strerror(trace->error_number) : NULL,
    };
    profile_add(reader->profile, ROWS_TRACES, &row);
    for (uint32_t recorded = 0; recorded < reader->thread_count; recorded++)
        if (reader_thread_number(reader, recorded) != recorded)
            profile_add(reader->profile, ROWS_TRACE_THREADS,
                        &(struct trace_thread_row){row.rank, recorded,
                                                   reader_thread_number(reader, recorded)});
}

static void read_trace(struct state_reader *reader, const void *record)
{
    if (strcmp(reader->process->end, END_INCOMPLETE) == 0)
        last_events_add(reader, record);
    /* The trace goes with the last report. */
    if (strcmp(reader->process->end, END_DUMP) != 0)
        add_file(reader, record);
}

static void read_site(struct state_reader *reader, const void *record)
{
    const struct trace_site_record *site = record;
    if (!site->number || site->kind >= TRACED_KIND_COUNT)
        return;
    struct trace_site_row row = {(int64_t)site->number, trace_kind_names[site->kind],
                                 known_text(site->label.name),
                                 .region = known_region(site->region)};
    reader_resolve(reader, site->label.place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_TRACE_SITES, &row);
}

const struct source_rows trace_rows = {
    .records =
        {
            {RECORD_TRACE, sizeof(struct trace_record), read_trace},
            {RECORD_TRACE_SITE, sizeof(struct trace_site_record), read_site},
            {RECORD_TRACE_BUFFER, sizeof(struct trace_buffer_record), NULL},
            {RECORD_TRACE_GROUP, sizeof(struct trace_group), NULL},
        },
};
