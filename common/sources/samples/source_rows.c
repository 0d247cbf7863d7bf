/* The schemas of samples and call stacks, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/samples/caller_rows.h"
#include "common/sources/samples/other_threads.h"
#include "common/sources/samples/rows.h"
#include "common/sources/samples/stack_bound.h"
#include "common/sources/samples/stacks.h"

#include <string.h>

#define ROW struct sampling_row
DEFINE_SCHEMA_WITH(sampling, SCHEMA_SHARED, REQUIRED(period_ns, MAX, UNIT(NS)),
                   REQUIRED(clock, MAX), REQUIRED(stacks, MIN, UNIT(FLAG)), OPTIONAL(event, MIN),
                   OPTIONAL(event_period, MAX, UNIT(COUNT)),
                   OPTIONAL(exact_callers, MIN, UNIT(FLAG)),
                   OPTIONAL(longest_period_ns, MAX, UNIT(NS)));
#undef ROW

#define ROW struct stack_row
DEFINE_SCHEMA_WITH(stacks, SCHEMA_SHARED | SCHEMA_STACK_FRAMES, REQUIRED(stack, KEY),
                   OPTIONAL(caller, MIN), PLACE_COLUMNS(module, offset, MIN));
#undef ROW

#define ROW struct sample_row
DEFINE_SCHEMA(samples, STACK_KEY, REQUIRED(state, KEY, ROLE(STATE)),
              PLACE_COLUMNS(region_module, region_offset, KEY), RANK_KEY, THREAD_KEY,
              REQUIRED(samples, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
              REQUIRED(event_samples, SUM, UNIT(COUNT)), REQUIRED(events, SUM, UNIT(COUNT)),
              REGION_KEY);
#undef ROW

#define ROW struct startup_sample_row
DEFINE_SCHEMA(startup_samples, REQUIRED(stage, KEY), STACK_KEY, RANK_KEY,
              REQUIRED(samples, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct caller_row
#define CALLER_COLUMNS                                                                             \
    REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, STACK_KEY, RANK_KEY,                               \
        OPTIONAL(calls, SUM, UNIT(COUNT)), OPTIONAL(timed_calls, SUM, UNIT(COUNT)),                \
        REQUIRED(time_ns, SUM, UNIT(NS)), OPTIONAL(before_init_ns, SUM, UNIT(NS))
DEFINE_SCHEMA(mpi_callers, CALLER_COLUMNS);
DEFINE_SCHEMA(io_callers, CALLER_COLUMNS);
#undef ROW

/* A helper thread that sleeps nearly always may still be caught running once or twice. */
enum { LEAST_SAMPLES_OF_OTHER_THREAD = 3 };

static uint32_t current_epoch(const struct state_reader *reader)
{
    const struct sampling_record *sampling = reader->kept[0];
    return sampling ? sampling->epoch : 0;
}

static void read_sampling(struct state_reader *reader, const void *record)
{
    const struct sampling_record *sampling = record;
    const char *event = known_text(sampling->event);
    reader->kept[0] = sampling;
    profile_add(reader->profile, ROWS_SAMPLING,
                &(struct sampling_row){(int64_t)sampling->period_ns, sampling->clock, true, event,
                                       event ? (int64_t)sampling->event_period : UNKNOWN,
                                       sampling->exact_callers != 0,
                                       sampling->longest_period_ns > sampling->period_ns
                                           ? (int64_t)sampling->longest_period_ns
                                           : UNKNOWN});
}

static void read_other_thread(struct state_reader *reader, const void *record)
{
    const struct other_thread_record *thread = record;
    if (thread->epoch == current_epoch(reader) && thread->thread & OTHER_THREAD &&
        thread->weight.samples >= LEAST_SAMPLES_OF_OTHER_THREAD)
        other_thread_add(reader, thread->thread, thread->weight.time_ns);
}

static void read_frame(struct state_reader *reader, const void *record)
{
    const struct frame_record *frame = record;
    if (frame->stack == NO_STACK)
        return;
    struct stack_row row = {.stack = (int64_t)frame->stack, .caller = known_stack(frame->caller)};
    reader_resolve(reader, frame->place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_STACKS, &row);
}

static void read_startup_sample(struct state_reader *reader, const struct sample_record *sample)
{
    bool is_in_init = sample->state == SAMPLE_MPI;
    if (!sample->weight.time_ns ||
        !(is_in_init || (sample->state == SAMPLE_USEFUL && sample->thread == 0)))
        return;
    profile_add(reader->profile, ROWS_STARTUP_SAMPLES,
                &(struct startup_sample_row){is_in_init ? STAGE_NAME_INIT : STAGE_NAME_BEFORE_INIT,
                                             known_stack(sample->frame.stack),
                                             reader->process->rank, (int64_t)sample->weight.samples,
                                             (int64_t)sample->weight.time_ns});
    read_frame(reader, &sample->frame);
}

static void read_sample(struct state_reader *reader, const void *record)
{
    const struct sample_record *sample = record;
    if (sample->epoch == 0 && current_epoch(reader) > 0)
        read_startup_sample(reader, sample);
    struct sample_weight weight = sample->weight;
    int64_t thread = reader_thread_number(reader, sample->thread);
    if (sample->thread & OTHER_THREAD)
        thread = other_thread_number(reader, sample->thread);
    if (sample->epoch != (uint16_t)current_epoch(reader) || thread < 0 ||
        sample->state >= SAMPLE_STATE_COUNT || !(weight.time_ns || weight.events))
        return;
    struct sample_row row = {
        .stack = known_stack(sample->frame.stack),
        .state = state_names[sample->state].name,
        .rank = reader->process->rank,
        .thread = thread,
        .samples = (int64_t)weight.samples,
        .time_ns = (int64_t)weight.time_ns,
        .event_samples = (int64_t)weight.event_samples,
        .events = (int64_t)weight.events,
        .named_region = known_region(sample->named_region),
    };
    reader_resolve(reader, sample->region, &row.region_module, &row.region_offset);
    profile_add(reader->profile, ROWS_SAMPLES, &row);
    read_frame(reader, &sample->frame);
}

static const char *obstacle_to_sum(const struct profile *sum, const struct profile *run)
{
    if (!sum->sets[ROWS_SAMPLING].count || !run->sets[ROWS_SAMPLING].count)
        return NULL;
    const char *a = ((const struct sampling_row *)sum->sets[ROWS_SAMPLING].rows)->event;
    const char *b = ((const struct sampling_row *)run->sets[ROWS_SAMPLING].rows)->event;
    return (a && b ? strcmp(a, b) == 0 : a == b) ? NULL : "it was not sampled on the same event";
}

const struct source_rows samples_rows = {
    .records =
        {
            {RECORD_SAMPLING, sizeof(struct sampling_record), read_sampling},
            {RECORD_OTHER_THREAD, sizeof(struct other_thread_record), read_other_thread},
            {RECORD_FRAME, sizeof(struct frame_record), read_frame},
            {RECORD_SAMPLE, sizeof(struct sample_record), read_sample},
            {RECORD_CALLER, sizeof(struct caller_record), NULL},
        },
    .finish_reader = caller_rows_add,
    .bound = stacks_bound,
    .check = first_sample_fault,
    .obstacle_to_sum = obstacle_to_sum,
};
