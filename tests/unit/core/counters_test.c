#include "common/sources/counters/counter_set.h"
#include "tests/unit/core/isolated.h"

TEST(a_count_from_a_quarter_of_the_time_is_made_four_times_larger)
{
    struct kernel_reading before = {500, 1000, 1000}, now = {800, 5000, 2000};
    CU_ASSERT_EQUAL(scaled_count(before, now), 1200);
}

TEST(a_counter_that_had_no_turn_goes_by_its_rate_so_far)
{
    struct kernel_reading before = {600, 4000, 2000}, now = {600, 5000, 2000};
    CU_ASSERT_EQUAL(scaled_count(before, now), 300);
}

TEST(scaling_a_day_of_cycles_does_not_overflow)
{
    uint64_t day_ns = UINT64_C(86400000000000);
    struct kernel_reading now = {3 * day_ns / 2, day_ns, day_ns / 2};
    CU_ASSERT_EQUAL(scaled_count((struct kernel_reading){0}, now), 3 * day_ns);
}
