#include "report/saved/version1.h"

#include "common/base/text.h"
#include "common/profile/region_parts.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "common/sources/openmp/rows.h"
#include "common/sources/samples/rows.h"

#include <stdlib.h>
#include <string.h>

enum { OLD_THREADS, OLD_REGION_THREADS, OLD_CALLS, OLD_CONSTRUCTS, OLD_SAMPLES };

struct old_thread_row {
    int64_t named_region, served, rank, thread;
    wide_int state_ns[TIME_STATE_COUNT];
};

// clang-format off
#define RENAMED(name, member, ...)                                                                 \
    {name, MEMBER_OF_ROW(member), .required = true, .rule = MERGE_##__VA_ARGS__}
// clang-format on
#define OLD_REGION_KEY RENAMED("region", named_region, KEY, ROLE(REGION))
#define BUSY_STATES                                                                                \
    RENAMED("useful_ns", state_ns[THREAD_USEFUL], SUM),                                            \
        RENAMED("mpi_ns", state_ns[THREAD_MPI], SUM),                                              \
        RENAMED("openmp_wait_ns", state_ns[THREAD_OPENMP_WAIT], SUM),                              \
        RENAMED("openmp_overhead_ns", state_ns[THREAD_OPENMP_OVERHEAD], SUM)

#define ROW struct old_thread_row
static const struct column threads[] = {RANK_KEY, THREAD_KEY, BUSY_STATES,
                                        RENAMED("idle_ns", state_ns[THREAD_IDLE], SUM)};
static const struct column region_threads[] = {OLD_REGION_KEY, OPTIONAL(served, KEY), RANK_KEY,
                                               THREAD_KEY, BUSY_STATES};
#undef ROW

#define ROW struct mpi_call_row
static const struct column calls[] = {OLD_REGION_KEY,
                                      RENAMED("function", name, KEY),
                                      PLACE_KEY,
                                      RANK_KEY,
                                      THREAD_KEY,
                                      REQUIRED(calls, SUM),
                                      REQUIRED(timed_calls, SUM),
                                      REQUIRED(time_ns, SUM),
                                      REQUIRED(bytes_sent, SUM),
                                      REQUIRED(bytes_received, SUM)};
#undef ROW

#define ROW struct construct_row
static const struct column constructs[] = {OLD_REGION_KEY,
                                           RENAMED("construct", kind, KEY),
                                           PLACE_KEY,
                                           RANK_KEY,
                                           THREAD_KEY,
                                           REQUIRED(count, SUM),
                                           REQUIRED(time_ns, SUM),
                                           REQUIRED(wait_ns, SUM),
                                           REQUIRED(estimated, MAX)};
#undef ROW

#define ROW struct sample_row
static const struct column samples[] = {
    OLD_REGION_KEY, OPTIONAL(stack, KEY),   RANK_KEY,
    THREAD_KEY,     REQUIRED(samples, SUM), REQUIRED(time_ns, SUM)};
#undef ROW

#define OLD_TABLE(name, tag, columns)                                                              \
    {                                                                                              \
        name, sizeof(struct tag), columns, COUNT_OF(columns), 0                                    \
    }

const struct schema old_schemas[OLD_TABLE_COUNT] = {
    [OLD_THREADS] = OLD_TABLE("threads", old_thread_row, threads),
    [OLD_REGION_THREADS] = OLD_TABLE("named_region_threads", old_thread_row, region_threads),
    [OLD_CALLS] = OLD_TABLE("named_region_calls", mpi_call_row, calls),
    [OLD_CONSTRUCTS] = OLD_TABLE("named_region_constructs", construct_row, constructs),
    [OLD_SAMPLES] = OLD_TABLE("named_region_samples", sample_row, samples),
};

static void add_states(struct profile *profile, struct row_set *into, const struct row_set *old,
                       bool of_regions)
{
    const struct old_thread_row *rows = old->rows;
    for (size_t index = 0; index < old->count; index++)
        for (int state = 0; state < TIME_STATE_COUNT; state++) {
            const struct old_thread_row *row = &rows[index];
            struct thread_state_row time =
                thread_state_row_of(row->rank, row->thread, state, row->state_ns[state]);
            if (of_regions) {
                time.named_region = row->named_region;
                time.served = row->served;
            }
            if (time.time_ns &&
                !row_set_add(into, schema_of(ROWS_THREAD_STATES), &time, &profile->strings))
                profile->out_of_memory = true;
        }
}

static bool is_within_run(const void *row)
{
    return ((const struct construct_row *)row)->before_init != 1;
}

static bool is_useful(const void *row)
{
    return state_named(((const struct sample_row *)row)->state) == SAMPLE_USEFUL;
}

/* Stopping and resetting the profile had no effect on these two sources then. */
static void note_whole_run(struct profile *profile)
{
    bool was_stopped = false;
    FOR_EACH_ROW (rank_row, rank, profile, ROWS_RANKS)
        was_stopped |= rank->unprofiled_ns > 0;
    size_t count = was_stopped ? profile->sets[ROWS_SOURCES].count : 0;
    for (size_t index = 0; index < count; index++) {
        struct source_row *source = (void *)profile_row(profile, ROWS_SOURCES, index);
        if (!text_has_word("memory coverage", source->name, strlen(source->name)) ||
            !text_has_word("measured truncated", source->status, strlen(source->status)))
            continue;
        struct source_row noted = *source;
        noted.reason = "its figures cover the whole run, profiled or not";
        if (source->reason)
            profile_add(profile, ROWS_SOURCES, &noted);
        else if (!(source->reason = string_pool_intern(&profile->strings, noted.reason)))
            profile->out_of_memory = true;
    }
}

void version1_upgrade(struct profile *profile, struct row_set old[OLD_TABLE_COUNT])
{
    note_whole_run(profile);
    struct row_set region_states = {0};
    add_states(profile, &profile->sets[ROWS_THREAD_STATES], &old[OLD_THREADS], false);
    add_states(profile, &region_states, &old[OLD_REGION_THREADS], true);
    profile_normalize(profile);
    profile_divide_by_region(profile, ROWS_THREAD_STATES, &region_states,
                             schema_of(ROWS_THREAD_STATES), NULL);
    free(region_states.rows);
    profile_divide_by_region(profile, ROWS_MPI_CALLS, &old[OLD_CALLS], &old_schemas[OLD_CALLS],
                             NULL);
    profile_divide_by_region(profile, ROWS_CONSTRUCTS, &old[OLD_CONSTRUCTS],
                             &old_schemas[OLD_CONSTRUCTS], is_within_run);
    profile_divide_by_region(profile, ROWS_SAMPLES, &old[OLD_SAMPLES], &old_schemas[OLD_SAMPLES],
                             is_useful);
}
