#include "common/base/clock.h"
#include "tests/unit/core/isolated.h"

/* 2.5 ticks to the nanosecond, seen over an hour. */
static const struct clock_mark first = {700, 90}, last = {9000000000700, 3600000000090};

TEST(ticks_convert_at_the_rate_between_the_marks_and_round_down)
{
    CU_ASSERT_EQUAL(clock_ticks_to_ns(0, first, last), 0);
    CU_ASSERT_EQUAL(clock_ticks_to_ns(9, first, last), 3);
    CU_ASSERT_EQUAL(clock_ticks_to_ns(2500000000, first, last), NS_PER_S);
}

TEST(a_year_converts_to_the_nanosecond)
{
    CU_ASSERT_EQUAL(clock_ticks_to_ns(78840000000000005, first, last), 31536000000000002);
}

TEST(conversion_saturates_and_survives_equal_marks)
{
    struct clock_mark slow = {701, 100};
    CU_ASSERT_EQUAL(clock_ticks_to_ns(UINT64_MAX, first, slow), INT64_MAX);
    CU_ASSERT_EQUAL(clock_ticks_to_ns(5, first, first), 0);
}

ISOLATED_TEST(a_mark_lies_between_the_reads_around_it)
{
    clock_start();
    uint64_t ticks = clock_ticks(), ns = clock_read_ns(CLOCK_MONOTONIC);
    struct clock_mark mark = clock_mark_now();
    CU_ASSERT(ns <= mark.monotonic_ns && mark.monotonic_ns <= clock_read_ns(CLOCK_MONOTONIC));
    CU_ASSERT(ticks <= mark.ticks && mark.ticks <= clock_ticks());
}
