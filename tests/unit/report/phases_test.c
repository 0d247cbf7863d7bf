#include "common/base/text.h"
#include "tests/unit/report/stepped.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum { COMPUTE_LINE = 11, MEET_LINE = 22, EXTRA_LINE = 31, MESH_LINE = 41, SAVE_LINE = 51 };

static int64_t compute, meet, extra, mesh, save;

static void begin(int ranks, uint64_t seed)
{
    stepped_begin(ranks, seed);
    compute = stepped_stack(stepped_stack(UNKNOWN, "main", 21), "compute", COMPUTE_LINE);
    meet = stepped_stack(UNKNOWN, "main", MEET_LINE);
    extra = stepped_stack(stepped_stack(UNKNOWN, "main", 23), "refine", EXTRA_LINE);
    mesh = stepped_stack(stepped_stack(UNKNOWN, "main", 18), "read_mesh", MESH_LINE);
    save = stepped_stack(stepped_stack(UNKNOWN, "main", 24), "save", SAVE_LINE);
}

/* No two are quite alike. */
static void steps(int count, double ms)
{
    for (int step = 0; step < count; step++) {
        stepped_work(EVERY_RANK, compute, ms * (0.95 + stepped_random() / 10));
        stepped_meet(meet, 0.01);
    }
}

static bool has_phases(const char *expected)
{
    const struct phases *phases = &stepped_analysis()->phases;
    char found[256] = "";
    for (size_t index = 0; index < phases->count; index++)
        text_append(found, sizeof found, "%s%s", index ? " " : "",
                    phase_names[phases->items[index].kind].name);
    if (strcmp(found, expected) != 0)
        printf("\nThe phases are not \"%s\":\n%.2500s\n", expected, text_of(stepped_analysis()));
    return strcmp(found, expected) == 0;
}

static bool is_within_two_bins(int64_t found_ns, int64_t true_ns)
{
    int64_t bin_ns = stepped_analysis()->timeline.bin_ns;
    if (llabs(found_ns - true_ns) > 2 * bin_ns)
        printf("\n%.1f bins off\n", (double)(found_ns - true_ns) / (double)bin_ns);
    return llabs(found_ns - true_ns) <= 2 * bin_ns;
}

static const struct finding *slowdown(void)
{
    return finding_of_kind(stepped_analysis(), "slowdown");
}

TEST(the_last_fifth_of_the_steps_is_sixteen_times_as_slow)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(2, seed);
        double ms = 3 + 3 * stepped_random();
        steps(80, ms);
        int64_t change_ns = stepped_now_ns();
        steps(20, 16 * ms);
        REQUIRE(has_phases("steady slowdown") && slowdown());
        CU_ASSERT(is_within_two_bins(slowdown()->from_ns, change_ns));
        CU_ASSERT(slowdown()->to_ns == stepped_now_ns());
        CU_ASSERT_DOUBLE_EQUAL(stepped_analysis()->phases.slowdown.factor, 16, 1.5);
        CU_ASSERT_DOUBLE_EQUAL((double)slowdown()->gain_ns / 1e6, 20 * 15 * ms, 20 * ms);
        CU_ASSERT(slowdown()->place.line == COMPUTE_LINE && slowdown()->cause_rank == UNKNOWN);
        CU_ASSERT(!says(text_of(stepped_analysis()), "healthy"));
    }
}

TEST(the_last_fifth_of_the_time_is_sixteen_times_as_slow)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(1, seed);
        double ms = 3 + 0.5 * (double)seed;
        steps(320, ms);
        int64_t change_ns = stepped_now_ns();
        steps(5, 16 * ms);
        REQUIRE(has_phases("steady slowdown") && slowdown());
        CU_ASSERT(is_within_two_bins(slowdown()->from_ns, change_ns));
    }
}

TEST(a_slowdown_names_the_rank_and_the_new_code_on_a_busy_host_too)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(3, seed);
        stepped_share_cores(0.1 * (double)seed);
        steps(80, 4);
        int64_t change_ns = stepped_now_ns();
        for (int step = 0; step < 20; step++) {
            stepped_work(1, extra, 60);
            steps(1, 4);
        }
        REQUIRE(has_phases("steady slowdown") && slowdown());
        CU_ASSERT(is_within_two_bins(slowdown()->from_ns, change_ns));
        CU_ASSERT(slowdown()->cause_rank == 1 && slowdown()->cause_place.line == EXTRA_LINE);
        const struct finding *wait = finding_of_kind(stepped_analysis(), "collective_imbalance");
        CU_ASSERT(seed > 0 || (!wait && says(slowdown()->text, "Ranks 0, 2 each wait")));
    }
}

TEST(a_rank_that_finishes_early_slows_no_steps)
{
    begin(2, 0);
    for (int rank = 0; rank < 2; rank++)
        for (int step = 0; step < (rank ? 600 : 150); step++) {
            stepped_work(rank, compute, 2);
            stepped_call_alone(rank, meet, 0.01);
        }
    stepped_meet(save, 0.01);
    CU_ASSERT(!slowdown());
}

TEST(a_slowdown_so_bad_that_little_of_the_run_comes_before_it)
{
    for (int factor = 40; factor <= 160; factor += 30) {
        begin(2, 0);
        steps(80, 1);
        int64_t change_ns = stepped_now_ns();
        steps(20, factor);
        REQUIRE(slowdown() && is_within_two_bins(slowdown()->from_ns, change_ns));
        const struct slowdown *found = &stepped_analysis()->phases.slowdown;
        CU_ASSERT(found->factor < 1.15 * factor);
        CU_ASSERT(found->factor > 0.85 * factor || says(slowdown()->text, "at least"));
    }
}

TEST(a_warm_up_is_no_slowdown)
{
    begin(2, 0);
    steps(500, 0.001);
    steps(100, 10);
    CU_ASSERT(has_phases("steady"));
}

TEST(a_slowdown_is_found_though_the_job_stands_still_just_before_it)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(2, seed);
        for (int step = 0; step < 100; step++) {
            if (step == 70 + (int)seed)
                stepped_stall(150);
            steps(1, step < 80 ? 2 : 32);
        }
        CU_ASSERT(has_phases("steady slowdown"));
    }
}

TEST(a_last_step_that_waits_for_a_core_is_no_ending)
{
    begin(2, 0);
    steps(150, 4);
    stepped_stall(200);
    stepped_work(EVERY_RANK, compute, 4);
    CU_ASSERT(has_phases("steady"));
}

TEST(a_slowdown_may_end)
{
    begin(2, 0);
    steps(100, 4);
    int64_t from_ns = stepped_now_ns();
    steps(40, 16);
    int64_t to_ns = stepped_now_ns();
    steps(100, 4);
    REQUIRE(has_phases("steady slowdown steady") && slowdown());
    CU_ASSERT(is_within_two_bins(slowdown()->from_ns, from_ns));
    CU_ASSERT(is_within_two_bins(slowdown()->to_ns, to_ns));
}

TEST(steps_that_keep_growing_are_a_slowdown)
{
    begin(2, 0);
    for (int step = 0; step < 200; step++)
        steps(1, 2 + 0.1 * step);
    CU_ASSERT(slowdown() != NULL);
}

TEST(a_slowdown_in_sleep_or_output_has_that_as_its_cause)
{
    for (int writes = 0; writes < 2; writes++) {
        begin(2, 0);
        steps(100, 4);
        for (int step = 0; step < 30; step++) {
            if (writes)
                stepped_write(0, save, 20, 100);
            else
                stepped_sleep(0, save, 20);
            steps(1, 4);
        }
        REQUIRE(slowdown() && slowdown()->cause_rank == 0 && slowdown()->place.line == SAVE_LINE);
        CU_ASSERT_STRING_EQUAL(slowdown()->cause_activity, writes ? "io" : "blocked");
    }
}

TEST(a_serial_start_is_a_phase)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(2, seed);
        stepped_share_cores(0.1 * (double)seed);
        stepped_work(0, mesh, seed % 2 ? 2000 : 300);
        stepped_meet(stepped_stack(UNKNOWN, "main", 19), 0.01);
        int64_t change_ns = stepped_now_ns();
        steps(100, 4);
        REQUIRE(has_phases("startup steady"));
        const struct phase *first = stepped_analysis()->phases.items;
        CU_ASSERT(is_within_two_bins(first->span.to_ns, change_ns));
        CU_ASSERT_STRING_EQUAL(first->hottest->name, "read_mesh");
        const struct finding *wait = finding_of_kind(stepped_analysis(), "collective_imbalance");
        CU_ASSERT(seed > 0 || (wait && wait->from_ns == 0 && wait->to_ns == first->span.to_ns));
    }
}

TEST(other_jobs_that_come_and_go_make_no_phase)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        begin(2, seed);
        for (uint64_t part = 0; part < 2 + seed % 4; part++) {
            stepped_share_cores(stepped_random() < 0.4 ? 0 : 0.85 * stepped_random());
            steps(20 + (int)(40 * stepped_random()), 4);
        }
        CU_ASSERT(has_phases("steady"));
    }
}

TEST(a_first_step_that_waits_for_a_core_is_no_start_up)
{
    begin(2, 0);
    stepped_stall(200);
    steps(150, 4);
    CU_ASSERT(has_phases("steady"));
}

TEST(a_lack_of_cores_has_times_only_if_none_may_lie_in_other_waits)
{
    for (int hides = 0; hides < 2; hides++) {
        begin(2, 0);
        for (int step = 0; step < 100; step++)
            stepped_meet(meet, hides ? 8 : 0.01);
        steps(100, 4);
        stepped_share_cores(0.6);
        steps(50, 4);
        if (hides)
            stepped_lack_core_in_mpi(700);
        const struct finding *busy = finding_of_kind(stepped_analysis(), "busy_host");
        CU_ASSERT(busy && (busy->from_ns == UNKNOWN) == hides);
    }
}

TEST(a_flaw_that_lasts_has_no_times)
{
    begin(2, 0);
    for (int step = 0; step < 100; step++) {
        stepped_work(1, extra, 4);
        steps(1, 4);
    }
    const struct finding *wait = finding_of_kind(stepped_analysis(), "collective_imbalance");
    CU_ASSERT(has_phases("steady") && wait && wait->from_ns == UNKNOWN && wait->to_ns == UNKNOWN);
}

TEST(checkpoints_are_periodic_output_and_no_slowdown)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(2, seed);
        int outputs = 4 + (int)seed;
        for (int output = 0; output < outputs; output++) {
            steps(40, 4);
            stepped_write(0, save, seed % 2 ? 150 : 5, 1 << 20);
        }
        steps(1, 4);
        REQUIRE(has_phases("periodic_output"));
        const struct periodic_output *found = &stepped_analysis()->phases.items->output;
        CU_ASSERT(found->count == outputs);
        CU_ASSERT(is_within_two_bins((int64_t)found->period_ns, stepped_now_ns() / outputs));
        const struct finding *io = finding_of_kind(stepped_analysis(), "file_io");
        CU_ASSERT(seed % 2 == 0 || (io && io->from_ns == UNKNOWN));
    }
}

TEST(work_after_the_last_step_is_an_ending)
{
    begin(2, 0);
    steps(150, 4);
    int64_t change_ns = stepped_now_ns();
    stepped_work(EVERY_RANK, mesh, 300);
    REQUIRE(has_phases("steady ending"));
    CU_ASSERT(is_within_two_bins(stepped_analysis()->phases.items->span.to_ns, change_ns));
}

TEST(another_loop_with_longer_steps_is_no_slowdown)
{
    begin(2, 0);
    steps(150, 4);
    meet = stepped_stack(UNKNOWN, "main", 27);
    compute = extra;
    steps(30, 30);
    CU_ASSERT(!slowdown());
}

TEST(a_stopped_profile_is_no_slowdown_and_no_pause)
{
    begin(2, 0);
    stepped_work(0, mesh, 1);
    stepped_meet(stepped_stack(UNKNOWN, "main", 19), 0.01);
    stepped_stop(300);
    steps(100, 4);
    stepped_stop(700);
    steps(100, 4);
    CU_ASSERT(has_phases("steady"));
}

TEST(a_slowdown_under_a_library_is_at_the_users_call)
{
    for (int in_mpi = 0; in_mpi < 2; in_mpi++) {
        stepped_begin(2, 0);
        int64_t solve = stepped_stack(stepped_stack(UNKNOWN, "main", 18), "KSPSolve", 0);
        compute = stepped_stack(solve, "MatMult", 0);
        meet = stepped_stack(solve, "VecNorm", 0);
        steps(100, 4);
        for (int step = 0; step < 30; step++) {
            stepped_work(EVERY_RANK, compute, in_mpi ? 4 : 30);
            stepped_meet(meet, in_mpi ? 26 : 0.01);
        }
        REQUIRE(slowdown() && slowdown()->entry);
        CU_ASSERT(slowdown()->place.line == 18 && slowdown()->cause_place.line == 18);
        CU_ASSERT_STRING_EQUAL(slowdown()->entry, "KSPSolve");
        CU_ASSERT(count_of_text(slowdown()->text, "KSPSolve, called from main (job.c:18)") == 2);
        CU_ASSERT_STRING_EQUAL(stepped_analysis()->phases.items->hottest->name, "KSPSolve");
    }
}
