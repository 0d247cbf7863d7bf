#include "common/sources/regions/records.h"

#include "common/profile/rows/job_rows.h"
#include "common/profile/source_rows.h"
#include "common/sources/regions/rows.h"

#include <string.h>

void named_region_catch_up(struct named_region_record *record, const struct thread_record *thread)
{
    uint32_t run = __atomic_load_n(&thread->run, __ATOMIC_ACQUIRE);
    if (record->run == run)
        return;
    if (record->is_open)
        named_region_charge(record, thread->at_run_start_ticks);
    record->before_init_ticks += named_region_ticks(record);
    memset(record->ticks, 0, sizeof record->ticks);
    if (record->run < thread->reset_run) {
        record->calls = record->before_init_ticks = 0;
        record->uncounted_visits = record->open_visits;
        record->uncounted_since_ticks = thread->reset_ticks;
    }
    record->run = run;
}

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
    for (int state = REGION_STATE_COUNT - 1; state >= 0; state--) {
        int64_t ticks = region->ticks[state];
        uint64_t taken_ticks = min_u64(ticks > 0 ? (uint64_t)ticks : 0, left_ticks);
        left_ticks -= taken_ticks;
        struct thread_state_row row = {
            visits->rank,   visits->thread,          visits->region,
            visits->served, state_names[state].name, reader_ns(reader, taken_ticks)};
        if (row.time_ns && !row_set_add(&reader->region_states, schema_of(ROWS_THREAD_STATES), &row,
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
};
