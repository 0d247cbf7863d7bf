/* The schemas of counters, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/base/text.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/counters/rows.h"

#include <string.h>

#define ROW struct counter_row
DEFINE_SCHEMA(counters, REQUIRED(scope, KEY), OPTIONAL(region, KEY, ROLE(REGION)), PLACE_KEY,
              RANK_KEY, OPTIONAL(thread, KEY, ROLE(THREAD)), REQUIRED(counter, KEY, ROLE(NAME)),
              OPTIONAL(count, SUM, UNIT(COUNT)), REQUIRED(scaled, MAX, UNIT(FLAG)));
#undef ROW

/* The counters themselves went with the process, and their last reading may be hours old. */
static bool ended_unread(const struct process_record *process)
{
    return !process->run_is_closed && strcmp(process->end, END_INCOMPLETE) == 0;
}

_Static_assert(MOST_COUNTERS <= COUNT_OF(((struct state_reader *)0)->kept), "too many counters");

static void read_counter(struct state_reader *reader, const void *record)
{
    const struct counter_record *counter = record;
    if (counter->number >= MOST_COUNTERS || !counter->name[0])
        return;
    reader->kept[counter->number] = counter;
    char name[sizeof counter->name + 16] = "";
    text_append(name, sizeof name, COUNTER_SOURCE "%s", counter->name);
    struct source_row source = {name, "measured", known_text(counter->problem), 1};
    if (source.reason)
        source.status = counter->is_void ? "unavailable" : "truncated";
    if (ended_unread(reader->process) && !counter->is_void)
        source = (struct source_row){name, "unavailable", "the job did not reach its end", 1};
    profile_add(reader->profile, ROWS_SOURCES, &source);
}

static void read_count(struct state_reader *reader, const void *record)
{
    const struct count_record *scope = record;
    if (scope->scope >= SCOPE_COUNT || ended_unread(reader->process))
        return;
    struct counter_row row = {
        .scope = counter_scope_name(scope->scope),
        .region = scope->scope == SCOPE_REGION ? (int64_t)scope->region : UNKNOWN,
        .rank = reader->process->rank,
        .thread = reader->thread,
    };
    if (scope->other_thread) {
        uintptr_t shown = (uintptr_t)table_find(&reader->other_threads, scope->other_thread);
        row.thread = shown ? (int64_t)shown - 1 : UNKNOWN;
    }
    reader_resolve(reader, scope->place, &row.module, &row.offset);
    for (size_t number = 0; number < MOST_COUNTERS; number++) {
        const struct counter_record *counter = reader->kept[number];
        if (!counter || !mask_has(scope->counts.wanted, number))
            continue;
        bool is_known = !counter->is_void && count_is_known(&scope->counts, number);
        row.counter = counter->name;
        row.count = is_known ? (int64_t)scope->counts.values[number] : UNKNOWN;
        row.scaled = is_known && mask_has(scope->counts.scaled, number);
        profile_add(reader->profile, ROWS_COUNTERS, &row);
    }
}

static bool has_source(const struct profile *profile, const char *name)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (strcmp(source->name, name) == 0)
            return true;
    return false;
}

/* A sum of counts from only some runs would be set against the time of all. */
static bool has_counter_beyond(const struct profile *profile, const struct profile *other)
{
    FOR_EACH_ROW (source_row, source, profile, ROWS_SOURCES)
        if (text_starts_with(source->name, COUNTER_SOURCE) && !has_source(other, source->name))
            return true;
    return false;
}

static const char *obstacle_to_sum(const struct profile *sum, const struct profile *run)
{
    bool differ = has_counter_beyond(sum, run) || has_counter_beyond(run, sum);
    return differ ? "it did not count the same counters" : NULL;
}

const struct source_rows counters_rows = {
    .records =
        {
            {RECORD_COUNTER, sizeof(struct counter_record), read_counter},
            {RECORD_COUNT, sizeof(struct count_record), read_count},
        },
    .obstacle_to_sum = obstacle_to_sum,
};
