#include "common/core/untimed.h"
#include "tests/unit/core/isolated.h"

enum { READ_TICKS = 10 };

static struct timing timing;
static struct sampled_timing sampled_timing;
static struct ledger ledger;
static uint64_t now, generator = 1;

/* Work, then a call. As on a real clock, timing a call lengthens it by one read. */
static void make_calls(int count, uint64_t work_ticks, uint64_t call_ticks)
{
    clock_traits.read_cost_ticks = READ_TICKS;
    coarse_clock.step_ticks = 4000000;
    for (int call = 0; call < count; call++) {
        now += work_ticks;
        if (timing_skips_call(&timing)) {
            now += call_ticks;
            continue;
        }
        timing.calls++;
        ledger_switch(&ledger, THREAD_MPI, now);
        now += call_ticks + READ_TICKS;
        ledger_switch(&ledger, THREAD_USEFUL, now);
        timing_add(&timing, call_ticks + READ_TICKS);
        untimed_end_gap(
            &(struct sampled_call){&timing, &sampled_timing, &ledger, .state = THREAD_MPI},
            call_ticks + READ_TICKS, &generator);
    }
}

TEST(the_first_call_sets_the_minimum)
{
    struct timing site = {0};
    timing_add(&site, 30);
    CU_ASSERT_EQUAL(site.min_ticks, 30);
    timing_add(&site, 50);
    timing_add(&site, 20);
    CU_ASSERT(site.min_ticks == 20 && site.max_ticks == 50);
    CU_ASSERT(site.ticks == 100 && site.timed_calls == 3);
}

ISOLATED_TEST(calls_far_apart_are_all_timed)
{
    make_calls(5000, 100000, 40);
    CU_ASSERT(timing.timed_calls == 5000 && timing.ticks == 250000);
}

ISOLATED_TEST(a_hot_site_is_counted_exactly_and_its_even_calls_estimated_exactly)
{
    make_calls(100000, 5, 15);
    make_calls((int)timing.calls_to_skip + 1, 5, 15);
    uint64_t calls = (now - timing.timed_calls * READ_TICKS) / 20;
    CU_ASSERT_EQUAL(timing.calls, calls);
    CU_ASSERT(timing.timed_calls > calls / 200 && timing.timed_calls < calls / 60);
    CU_ASSERT_EQUAL(timing.ticks, calls * 15 + timing.timed_calls * READ_TICKS);
    CU_ASSERT_EQUAL(ledger.ticks[THREAD_MPI], timing.ticks);
    CU_ASSERT_EQUAL(ledger.ticks[THREAD_USEFUL], calls * 5);
}

/* After one timed call of 25 ticks. Returns how many calls come before the next timed one. */
static uint64_t start_skipping(void)
{
    make_calls(1, 5, 15);
    CU_ASSERT(timing.calls_to_skip > 1);
    return timing.calls_to_skip;
}

ISOLATED_TEST(an_interrupted_call_is_not_multiplied)
{
    uint64_t skipped = start_skipping();
    make_calls((int)skipped, 5, 15);
    make_calls(1, 50000000, 1000000);
    make_calls(1, 5, 15);
    CU_ASSERT_EQUAL(timing.ticks, 25 + skipped * 15 + 1000010 + 25);
}

ISOLATED_TEST(long_calls_set_no_price_for_the_short_ones_before_them)
{
    uint64_t skipped = start_skipping();
    make_calls((int)skipped, 5000000, 15);
    make_calls(2, 5, 1000000);
    CU_ASSERT_EQUAL(timing.ticks, 25 + skipped * 15 + 2000020);
}

ISOLATED_TEST(a_call_timed_out_of_turn_stands_only_for_itself)
{
    uint64_t skipped = start_skipping();
    timing.calls++;
    timing_add(&timing, 5000);
    untimed_leave_out(&sampled_timing);
    make_calls((int)skipped + 1, 5, 15);
    CU_ASSERT_EQUAL(timing.ticks, 25 + 5000 + skipped * 15 + 25);
}

ISOLATED_TEST(a_long_call_has_the_next_ones_timed)
{
    make_calls(1, 5, 1000000);
    make_calls(10000, 5, 15);
    CU_ASSERT_EQUAL(timing.timed_calls, 10001);
}

ISOLATED_TEST(exact_timing_never_skips)
{
    timing_is_exact = true;
    make_calls(10000, 5, 15);
    CU_ASSERT(timing.timed_calls == 10000 && timing.ticks == 250000);
}
