#include "common/sources/samples/rows.h"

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
              REQUIRED(event_samples, SUM, UNIT(COUNT)), REQUIRED(events, SUM, UNIT(COUNT)),
              REGION_KEY);
#undef ROW

#define ROW struct mpi_caller_row
DEFINE_SCHEMA(mpi_callers, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, REQUIRED(stack, KEY),
              RANK_KEY, REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(timed_calls, SUM, UNIT(COUNT)),
              REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW
