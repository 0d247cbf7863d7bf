/* The schemas of named regions, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/regions/bound.h"
#include "common/sources/regions/rows.h"
#include "common/sources/regions/tentative.h"

#define ROW struct named_region_row
DEFINE_SCHEMA_WITH(named_regions, SCHEMA_SHARED, REQUIRED(region, KEY, ROLE(REGION)),
                   OPTIONAL(parent, MIN), REQUIRED(name, MIN));
#undef ROW

#define ROW struct named_region_thread_row
DEFINE_SCHEMA(named_region_threads, REQUIRED(region, KEY, ROLE(REGION)),
              OPTIONAL(served, KEY, ROLE(REGION)), RANK_KEY, THREAD_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(before_init_ns, SUM, UNIT(NS)),
              REQUIRED(serial, MAX, UNIT(FLAG)), OPTIONAL(folded, SUM, ROLE(FOLDED)));
#undef ROW

static void read_named_path(struct state_reader *reader, const void *record)
{
    const struct named_path_record *path = record;
    if (path->region != NO_NAMED_REGION)
        profile_add(reader->profile, ROWS_NAMED_REGIONS,
                    &(struct named_region_row){(int64_t)path->region, known_region(path->parent),
                                               path->name});
}

/* Useful time comes last, since an estimate cannot be more than the time that it was taken from. */
static void add_states(struct state_reader *reader, const struct named_region_record *region,
                       const struct named_region_thread_row *visits)
{
    uint64_t left_ticks = named_region_ticks(region);
    uint64_t ticks[REGION_STATE_COUNT];
    for (int state = REGION_STATE_COUNT - 1; state >= 0; state--) {
        ticks[state] = region->ticks[state] > 0 ? (uint64_t)region->ticks[state] : 0;
        if (!state_is_off_cpu(state)) {
            ticks[state] = min_u64(ticks[state], left_ticks);
            left_ticks -= ticks[state];
        }
    }
    states_make_exclusive(ticks);
    for (int state = 0; state < REGION_STATE_COUNT; state++) {
        struct thread_state_row row = {
            visits->rank,   visits->thread,          visits->region,
            visits->served, state_names[state].name, reader_ns(reader, ticks[state])};
        if (row.time_ns &&
            !row_set_add(&reader->region_states, reader->profile->schemas[ROWS_THREAD_STATES], &row,
                         &reader->profile->strings))
            reader->profile->out_of_memory = true;
    }
}

static void read_named_region(struct state_reader *reader, const void *record)
{
    struct named_region_record region = *(const struct named_region_record *)record;
    const struct thread_record *thread = reader_thread_record(reader);
    if (!thread || region.region == NO_NAMED_REGION)
        return;
    named_region_catch_up(&region, thread);
    named_region_count_visits(&region, reader->process->run_end_ticks);
    if (region.is_open)
        named_region_charge(&region, thread->at_run_end_ticks);
    struct named_region_thread_row row = {
        .region = (int64_t)region.region,
        .served = known_region(region.served),
        .rank = reader->process->rank,
        .thread = reader->thread,
        .calls = (int64_t)region.calls,
        .before_init_ns = reader_ns(reader, region.before_init_ticks),
        .serial = region.is_serial != 0,
        .folded = UNKNOWN,
    };
    add_states(reader, &region, &row);
    if (region.calls || region.before_init_ticks || named_region_ticks(&region))
        profile_add(reader->profile, ROWS_NAMED_REGION_THREADS, &row);
}

const struct source_rows regions_rows = {
    .records =
        {
            {RECORD_NAMED_PATH, sizeof(struct named_path_record), read_named_path},
            {RECORD_NAMED_REGION, sizeof(struct named_region_record), read_named_region},
        },
    .finish_reader = tentative_regions_settle,
    .bound = named_regions_bound,
};
