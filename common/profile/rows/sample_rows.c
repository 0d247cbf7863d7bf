#include "common/profile/rows/sample_rows.h"

#include <string.h>

#define ROW struct sampling_row
DEFINE_SCHEMA(sampling, REQUIRED(period_ns, MAX), REQUIRED(clock, MAX), REQUIRED(stacks, MIN),
              OPTIONAL(event, MIN), OPTIONAL(event_period, MAX));
#undef ROW

#define ROW struct stack_row
DEFINE_SCHEMA(stacks, REQUIRED(stack, KEY), OPTIONAL(caller, MIN), OPTIONAL(module, MIN),
              OPTIONAL(offset, MIN));
#undef ROW

#define ROW struct sample_row
DEFINE_SCHEMA(samples, OPTIONAL(stack, KEY), REQUIRED(state, KEY), OPTIONAL(region_module, KEY),
              OPTIONAL(region_offset, KEY), REQUIRED(rank, KEY), REQUIRED(thread, KEY),
              REQUIRED(samples, SUM), REQUIRED(time_ns, SUM), REQUIRED(event_samples, SUM),
              REQUIRED(events, SUM));
#undef ROW

#define ROW struct mpi_caller_row
DEFINE_SCHEMA(mpi_callers, REQUIRED(name, KEY), OPTIONAL(module, KEY), OPTIONAL(offset, KEY),
              REQUIRED(stack, KEY), REQUIRED(rank, KEY), REQUIRED(calls, SUM),
              REQUIRED(timed_calls, SUM), REQUIRED(time_ns, SUM));
#undef ROW

#define ROW struct frame_row
DEFINE_SCHEMA(frames, REQUIRED(module, KEY), REQUIRED(offset, KEY), REQUIRED(depth, KEY),
              OPTIONAL(function, MIN), OPTIONAL(function_file, MIN), OPTIONAL(file, MIN),
              OPTIONAL(line, MIN));
#undef ROW

const char *sample_state_name(enum sample_state state)
{
    static const char *const names[SAMPLE_STATE_COUNT] = {"useful",          "mpi",  "openmp_wait",
                                                          "openmp_overhead", "idle", "profiler"};
    return names[state];
}

enum sample_state sample_state_named(const char *name)
{
    enum sample_state state = 0;
    while (state < SAMPLE_STATE_COUNT && strcmp(name, sample_state_name(state)) != 0)
        state++;
    return state;
}

const struct frame_row *frames_find(const struct profile *profile, const char *module,
                                    int64_t offset, size_t *count)
{
    const struct frame_row *all = profile->sets[ROWS_FRAMES].rows;
    const struct frame_row *first =
        profile_find(profile, ROWS_FRAMES, &(struct frame_row){.module = module, .offset = offset});
    size_t left = first ? profile->sets[ROWS_FRAMES].count - (size_t)(first - all) : 0;
    *count = 0;
    while (*count < left && first[*count].module == first->module && first[*count].offset == offset)
        ++*count;
    return first;
}
