#include "common/profile/sample_rows.h"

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
