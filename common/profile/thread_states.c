#include "common/profile/thread_states.h"

#include <string.h>

#define NAMES(state, name, ...) [SAMPLE_##state] = {name, name "_s", __VA_ARGS__},

const struct state_names state_names[SAMPLE_STATE_COUNT] = {
    NAMES(PROFILER, "profiler", "Profiler", "Profiler", "In the profiler", "[profiler]")
        THREAD_STATES(NAMES)};

int state_named(const char *name)
{
    int state = 0;
    while (state < SAMPLE_STATE_COUNT && strcmp(name, state_names[state].name) != 0)
        state++;
    return state;
}
