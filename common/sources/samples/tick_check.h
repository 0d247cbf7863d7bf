/* Whether the kernel's ticks find a thread in the same places as samples at random times do. If so,
 * they can take the place of those, which cost several times as much. */
#ifndef MPIPROF_SOURCES_SAMPLES_TICK_CHECK_H
#define MPIPROF_SOURCES_SAMPLES_TICK_CHECK_H

#include "common/base/compiler.h"

#include <stdbool.h>

struct interrupted_code {
    uintptr_t address;
    uintptr_t stack_pointer;
    bool follows_system_call;
};

/* Places are told apart in two ways, by the loop and by the frame. Each is hashed into a prime
 * number of bins, and one more is the kernel's. */
enum { PLACE_VIEWS = 2, KERNEL_BIN = 31, PLACE_BINS };

struct place_counts {
    uint16_t at_ticks[PLACE_VIEWS][PLACE_BINS];
    uint16_t at_random[PLACE_VIEWS][PLACE_BINS];
};

/* Zeroed, it is empty. The latest round shows a change soon, and all of them show a small bias. */
struct tick_check {
    struct place_counts round, all;
    unsigned rounds;
};

/* `code` is NULL for the kernel. */
void tick_check_add(struct tick_check *check, bool is_tick, const struct interrupted_code *code,
                    uint64_t count) CORE_SYMBOL(tick_check_add);

/* False until a round is complete, and if it shows a difference. The next one then begins. */
bool tick_check_passes(struct tick_check *check) CORE_SYMBOL(tick_check_passes);

/* For a round of ticks alone: whether they fell where the earlier random samples did. The next
 * round then begins. */
bool tick_check_still_holds(struct tick_check *check) CORE_SYMBOL(tick_check_still_holds);

static inline void tick_check_begin_round(struct tick_check *check)
{
    check->round = (struct place_counts){0};
}

#endif
