#include "tests/unit/report/stepped.h"
#include "tests/unit/unit.h"

#include <math.h>

static int64_t step, extra, loop, meeting;

/* In each step of 30 ms, rank 0 waits so long for rank 1. */
static void take_steps(int steps, double wait_ms)
{
    stepped_begin(2, 1);
    int64_t top = stepped_stack(UNKNOWN, "main", 1);
    step = stepped_stack(top, "step", 10);
    extra = stepped_stack(top, "extra", 20);
    loop = stepped_stack(top, "newton", 30);
    meeting = stepped_stack(top, "meet", 40);
    for (int index = 0; index < steps; index++) {
        stepped_work(EVERY_RANK, step, 30 - wait_ms);
        stepped_work(1, extra, wait_ms);
        stepped_meet(meeting, 0.002);
    }
    stepped_end_as(END_INCOMPLETE);
}

static const struct findings *found(void)
{
    return stepped_analysis()->findings;
}

static bool is(size_t index, const char *kind, int64_t rank)
{
    return index < found()->count && strcmp(found()->items[index].kind, kind) == 0 &&
           found()->items[index].cause_rank == rank;
}

/* Sharing out two thirds of each step saves one third. */
static bool is_the_imbalance(const struct finding *finding)
{
    return finding->cause_rank == 1 && finding->cause_place.line == 20 &&
           fabs((double)finding->gain_ns / (double)finding->whole_ns - 1.0 / 3) < 0.02 &&
           says(finding->text, "that ran");
}

TEST(a_job_that_is_killed_between_two_steps_has_its_flaw_and_no_hang)
{
    take_steps(100, 20);
    stepped_work(EVERY_RANK, step, 10);
    stepped_work(1, extra, 15);
    stepped_wait_for_ever(0, meeting, 1, 15);
    REQUIRE(found()->count == 1);
    CU_ASSERT(is_the_imbalance(found()->items));
}

TEST(a_long_wait_like_the_earlier_ones_is_no_hang)
{
    take_steps(0, 0);
    for (int index = 0; index < 3; index++) {
        stepped_work(1, extra, 1000);
        stepped_meet(meeting, 0.002);
    }
    stepped_work(1, extra, 900);
    stepped_wait_for_ever(0, meeting, 1, 900);
    CU_ASSERT(found()->count == 1 && found()->items->cause_rank == 1);
    CU_ASSERT_PTR_NULL(finding_of_kind(stepped_analysis(), "hang"));
}

TEST(the_rank_that_hangs_is_not_taken_for_the_slow_one)
{
    take_steps(100, 20);
    stepped_work(0, loop, 9000);
    stepped_wait_for_ever(1, meeting, 0, 9000);
    REQUIRE(found()->count == 2 && is(0, "hang", 0));
    CU_ASSERT(found()->items->place.line == 40 && found()->items->gain_ns == UNKNOWN);
    CU_ASSERT(found()->items->cost_ns == 9 * SECOND);
    CU_ASSERT(is_the_imbalance(&found()->items[1]) && found()->items[1].whole_ns <= 3 * SECOND);
    CU_ASSERT(says(text_of(stepped_analysis()), "add --to 2.68"));

    const struct findings *early = stepped_sites_of_stretch(0, 2 * SECOND)->findings;
    CU_ASSERT(early->count == 1 && is_the_imbalance(early->items));
    CU_ASSERT(stepped_sites_of_stretch(5 * SECOND, 11 * SECOND)->findings->count == 0);
}

TEST(an_even_job_that_deadlocks_has_only_that)
{
    take_steps(100, 0);
    stepped_wait_for_ever(0, meeting, 1, 250);
    stepped_wait_for_ever(1, meeting, 0, 250);
    CU_ASSERT(found()->count == 1 && is(0, "deadlock", UNKNOWN));
}

TEST(a_rank_that_died_first_is_named_and_causes_no_imbalance)
{
    take_steps(100, 0);
    stepped_wait_for_ever(0, meeting, 1, 1000);
    CU_ASSERT(found()->count == 1 && is(0, "dead_rank", 1));
    CU_ASSERT(!says(text_of(stepped_analysis()), "healthy"));
}

static double leaks(double seconds)
{
    return 200 + 100 * seconds;
}

static double leaks_under_a_buffer(double seconds)
{
    return leaks(seconds) + (fmod(seconds, 0.2) < 0.1 ? 400 : 0);
}

static double leaks_late(double seconds)
{
    return 200 + 400 * fmax(seconds - 2, 0);
}

static double warms_up(double seconds)
{
    return 1000 * (1 - exp(-1.2 * seconds));
}

static double jumps(double seconds)
{
    return seconds < 2.5 ? 200 : 2000;
}

static double creeps(double seconds)
{
    return 4000 + 40 * seconds;
}

static const struct finding *growth_with(double (*mib)(double seconds), const char *end)
{
    take_steps(100, 0);
    stepped_end_as(end);
    stepped_memory(1, mib);
    return finding_of_kind(stepped_analysis(), "memory_growth");
}

TEST(memory_that_grows_to_the_end_is_a_finding)
{
    const struct finding *growth = growth_with(leaks, END_INCOMPLETE);
    REQUIRE(growth);
    CU_ASSERT(growth->cause_rank == 1 && says(growth->text, "by 100 MiB a second"));
    CU_ASSERT(says(growth->text, "--memory"));
    growth = growth_with(leaks_late, "dump");
    CU_ASSERT(growth && says(growth->text, "by 400 MiB a second"));
    growth = growth_with(leaks_under_a_buffer, END_INCOMPLETE);
    CU_ASSERT(growth && says(growth->text, "MiB a second") && !says(growth->text, "GiB"));
}

TEST(memory_that_levels_off_or_does_no_harm_is_none)
{
    CU_ASSERT_PTR_NULL(growth_with(warms_up, END_INCOMPLETE));
    CU_ASSERT_PTR_NULL(growth_with(jumps, END_INCOMPLETE));
    CU_ASSERT_PTR_NULL(growth_with(creeps, END_INCOMPLETE));
    CU_ASSERT_PTR_NULL(growth_with(leaks, "finalize"));
}

static double leaks_until_it_fails(double seconds)
{
    return seconds < 2.8 ? 50 + 400 * seconds : 50;
}

TEST(steep_growth_is_told_of_a_job_that_frees_it_and_finishes)
{
    const struct finding *growth = growth_with(leaks_until_it_fails, "finalize");
    CU_ASSERT(growth && says(growth->text, "by 400 MiB a second"));
}

TEST(steep_growth_comes_before_a_small_loss_of_time)
{
    take_steps(100, 0);
    stepped_sleep(EVERY_RANK, stepped_stack(UNKNOWN, "main", 90), 100);
    stepped_end_as("finalize");
    stepped_memory(1, leaks_until_it_fails);
    const struct findings *findings = stepped_analysis()->findings;
    CU_ASSERT(findings->count == 2 && finding_is(findings->items, "memory_growth"));
}

TEST(growth_comes_before_the_death_of_its_rank)
{
    take_steps(100, 0);
    stepped_wait_for_ever(0, meeting, 1, 1000);
    stepped_memory(1, leaks);
    CU_ASSERT(is(0, "memory_growth", 1) && is(1, "dead_rank", 1));
}
