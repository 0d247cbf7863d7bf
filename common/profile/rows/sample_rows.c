#include "common/profile/rows/sample_rows.h"

#define ROW struct sampling_row
DEFINE_SCHEMA_WITH(sampling, SCHEMA_SHARED, REQUIRED(period_ns, MAX, UNIT(NS)),
                   REQUIRED(clock, MAX), REQUIRED(stacks, MIN, UNIT(FLAG)), OPTIONAL(event, MIN),
                   OPTIONAL(event_period, MAX, UNIT(COUNT)));
#undef ROW

#define ROW struct stack_row
DEFINE_SCHEMA_WITH(stacks, SCHEMA_SHARED, REQUIRED(stack, KEY), OPTIONAL(caller, MIN),
                   PLACE_COLUMNS(module, offset, MIN));
#undef ROW

#define ROW struct sample_row
DEFINE_SCHEMA(samples, OPTIONAL(stack, KEY), REQUIRED(state, KEY, ROLE(STATE)),
              PLACE_COLUMNS(region_module, region_offset, KEY), RANK_KEY, THREAD_KEY,
              REQUIRED(samples, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)),
              REQUIRED(event_samples, SUM, UNIT(COUNT)), REQUIRED(events, SUM, UNIT(COUNT)));
#undef ROW

#define ROW struct mpi_caller_row
DEFINE_SCHEMA(mpi_callers, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, REQUIRED(stack, KEY),
              RANK_KEY, REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(timed_calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

#define ROW struct frame_row
DEFINE_SCHEMA_WITH(frames, SCHEMA_SHARED, REQUIRED(module, KEY, ROLE(PLACE)),
                   REQUIRED(offset, KEY, ROLE(OFFSET)), REQUIRED(depth, KEY),
                   OPTIONAL(function, MIN), OPTIONAL(function_file, MIN), OPTIONAL(file, MIN),
                   OPTIONAL(line, MIN));
#undef ROW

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
