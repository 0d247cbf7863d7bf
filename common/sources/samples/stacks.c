#include "common/sources/samples/stacks.h"

#include <stdlib.h>

enum { ON_THIS_WALK = -1 };

static bool is_dangling(const struct profile *profile, int64_t stack)
{
    return stack != UNKNOWN && !stack_find(profile, stack);
}

/* Fills in the depths of the stack and its callers. A depth of 0 is not yet known. */
static const char *measure_depth(const struct profile *profile, const struct stack_row *stack,
                                 int64_t *depths)
{
    const struct stack_row *first = profile->sets[ROWS_STACKS].rows, *outer = stack;
    int64_t depth = 0;
    for (; outer && depths[outer - first] == 0; outer = stack_find(profile, outer->caller)) {
        depths[outer - first] = ON_THIS_WALK;
        depth++;
    }
    if (outer && depths[outer - first] == ON_THIS_WALK)
        return "a stack is among its own callers";
    depth += outer ? depths[outer - first] : 0;
    if (depth > STACK_DEPTH_LIMIT)
        return "a stack is deeper than any that mpiprof records";
    for (; stack != outer; stack = stack_find(profile, stack->caller))
        depths[stack - first] = depth--;
    return NULL;
}

static const char *first_endless_stack(const struct profile *profile)
{
    int64_t *depths = calloc(profile->sets[ROWS_STACKS].count + 1, sizeof *depths);
    if (!depths)
        return "there is too little memory to check its stacks";
    const char *fault = NULL;
    FOR_EACH_ROW (stack_row, stack, profile, ROWS_STACKS)
        if (!fault)
            fault = measure_depth(profile, stack, depths);
    free(depths);
    return fault;
}

const char *first_sample_fault(const struct profile *profile)
{
    FOR_EACH_ROW (stack_row, stack, profile, ROWS_STACKS)
        if (is_dangling(profile, stack->caller))
            return "a stack's caller is not listed";
    FOR_EACH_ROW (sample_row, sample, profile, ROWS_SAMPLES) {
        if (is_dangling(profile, sample->stack))
            return "a sample names a stack that is not listed";
        if (state_named(sample->state) == SAMPLE_STATE_COUNT)
            return "a sample's state is none that a thread can be in";
    }
    FOR_EACH_ROW (startup_sample_row, sample, profile, ROWS_STARTUP_SAMPLES)
        if (is_dangling(profile, sample->stack))
            return "a sample of the start-up names a stack that is not listed";
    for (enum row_kind kind = ROWS_MPI_CALLERS; kind <= ROWS_IO_CALLERS; kind++)
        FOR_EACH_ROW (caller_row, caller, profile, kind) {
            if (is_dangling(profile, caller->stack))
                return "a site's caller names a stack that is not listed";
            if (caller->timed_calls > caller->calls)
                return "a site's caller has more timed calls than calls";
        }
    return first_endless_stack(profile);
}
