#include "common/sources/samples/tick_check.h"
#include "tests/unit/unit.h"

enum { SAMPLES = 48, LOOPS = 4 };

/* Spread evenly over some loops of one function. */
static void add(struct tick_check *check, bool is_tick, unsigned first_loop, unsigned loops)
{
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        struct interrupted_code code = {.address = (uintptr_t)32 * (first_loop + sample % loops)};
        tick_check_add(check, is_tick, &code, 1);
    }
}

static bool passes_with_ticks_in(struct tick_check *check, unsigned loops)
{
    add(check, false, 0, LOOPS);
    add(check, true, 0, loops);
    return tick_check_passes(check);
}

TEST(ticks_that_meet_a_loop_at_one_point_never_pass)
{
    struct tick_check check = {0};
    for (int round = 0; round < 4; round++)
        CU_ASSERT_FALSE(passes_with_ticks_in(&check, 1));
}

TEST(a_check_holds_until_the_ticks_move)
{
    struct tick_check check = {0};
    CU_ASSERT_FALSE(passes_with_ticks_in(&check, LOOPS));
    CU_ASSERT(passes_with_ticks_in(&check, LOOPS));
    add(&check, true, 0, LOOPS);
    CU_ASSERT(tick_check_still_holds(&check));
    add(&check, true, 0, 1);
    CU_ASSERT_FALSE(tick_check_still_holds(&check));
    add(&check, true, LOOPS, LOOPS);
    CU_ASSERT_FALSE(tick_check_still_holds(&check));
}
