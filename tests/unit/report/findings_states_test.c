/* Findings and the first screen, where file I/O and time off the CPU were measured. */
#include "common/profile/registry.h"
#include "common/sources/sleeps/rows.h"
#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/report/stepped.h"
#include "tests/unit/unit.h"

static void build_measured_job(int ranks, int threads)
{
    build_job(ranks, threads);
    build_sources();
}

static void wait_in_barrier(int rank, double seconds)
{
    build_calls((struct calls){"MPI_Barrier", 20, rank, seconds + 1e-5, .peer = ALL});
}

static bool cause_is(size_t index, const char *activity, int line)
{
    const struct finding *finding = &built_analysis()->findings->items[index];
    return strcmp(finding->cause_activity, activity) == 0 && finding->cause_place.line == line;
}

static const char *first_screen(void)
{
    built_analysis();
    struct profile copy;
    profile_init(&copy);
    profile_merge(&copy, &built.profile);
    return example_summary(&copy, (struct text_options){0});
}

TEST(one_rank_s_io_and_the_waits_for_it_are_one_finding)
{
    build_measured_job(4, 1);
    build_io("sync", 30, 2, 100, 6);
    for (int rank = 0; rank < 4; rank++)
        wait_in_barrier(rank, rank == 2 ? 0 : 6);
    REQUIRE(finds(0, 1,
                  (struct expected){"file_io", 30, 2, 24, 6,
                                    "sync in f30 (job.c:30) takes 6.00 s over 100 calls on out. "
                                    "Rank 2 spends 6.00 s in file I/O. Others wait"}));
    CU_ASSERT(cause_is(0, "io", 30));
}

TEST(a_rank_that_is_late_for_io_and_for_work_has_a_finding_for_each)
{
    build_measured_job(2, 1);
    build_io("write", 30, 0, 100, 4);
    build_work(40, 0, 0, 0, 6);
    build_work(40, 0, 1, 0, 2);
    wait_in_barrier(0, 0);
    wait_in_barrier(1, 8);
    CU_ASSERT(finds(0, 2, (struct expected){"file_io", 30, 0, 8, 4, NULL}));
    REQUIRE(finds(1, 2, (struct expected){"collective_imbalance", 20, 0, 4, 2, NULL}));
    CU_ASSERT(cause_is(1, "compute", 40));
}

TEST(io_that_holds_nobody_up_is_no_finding_and_is_not_healthy_either)
{
    build_measured_job(2, 1);
    build_io("write", 30, 0, 100, 4);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
    CU_ASSERT(says(first_screen(), "threads spend 20.0% of their time in file I/O"));
}

TEST(a_late_rank_s_sleep_is_the_cause_of_the_wait_and_only_the_rest_is_a_finding)
{
    build_measured_job(2, 1);
    build_sleep(30, 1, 0, 3);
    for (int rank = 0; rank < 2; rank++) {
        build_sleep(31, rank, 0, 4);
        wait_in_barrier(rank, rank ? 0 : 3);
    }
    CU_ASSERT(finds(0, 2, (struct expected){"blocked", 31, 0, 8, 4, NULL}));
    REQUIRE(finds(1, 2,
                  (struct expected){
                      "collective_imbalance", 20, 1, 3, 3,
                      "is asleep for 3.00 s longer than the others, above all in f30 (job.c:30)"}));
    CU_ASSERT(cause_is(1, "blocked", 30));
}

TEST(sleep_while_a_helper_does_the_work_is_no_finding)
{
    build_measured_job(1, 2);
    build_sleep(30, 0, 0, 6);
    built.threads[0][1].role = "other";
    built.state_ns[0][1][THREAD_USEFUL] = 6 * SECOND;
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(workers_that_are_idle_for_io_or_a_device_are_not_told_of_serial_code)
{
    build_measured_job(1, 4);
    build_region(1, 4, 0);
    build_io("write", 30, 0, 5000, 6);
    CU_ASSERT(finds(0, 1, (struct expected){"file_io", 30, 0, 24, 6, "larger blocks"}));

    build_measured_job(1, 4);
    build_region(1, 4, 0);
    build_state(0, 0, THREAD_OFFLOAD, 6);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
    CU_ASSERT(says(first_screen(), "15.0% of their time waiting for a device"));
}

TEST(a_thread_that_waits_for_a_device_does_not_make_its_team_uneven)
{
    build_measured_job(1, 2);
    build_construct("loop", 52, 0, 1, 4, 6);
    build_state(0, 1, THREAD_OFFLOAD, 6);
    build_region(1, 10, 0);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(io_in_a_region_explains_its_waits_and_not_the_serial_code)
{
    build_measured_job(1, 2);
    build_construct("loop", 52, 1, 1, 2, 4);
    build_io("write", 55, 0, 10, 4);
    build_region(1, 6, 0);
    CU_ASSERT(finds(0, 2, (struct expected){"file_io", 55, 0, 8, 4, "in OpenMP"}));
    CU_ASSERT(finds(1, 2, (struct expected){"serial_code", UNKNOWN, 0, 4, 2, NULL}));
}

static void starve(int rank, int thread, const char *cpus, double in_work_s, double cpu_s)
{
    built.threads[rank][thread].cpus = cpus;
    built.threads[rank][thread].cpu_ns = (int64_t)(cpu_s * 1e9);
    build_state(rank, thread, THREAD_CPU_WAIT, in_work_s);
}

TEST(ranks_that_lose_their_cores_to_other_jobs_are_not_told_to_even_out_their_work)
{
    build_measured_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        starve(rank, 0, "0-63", 3, 6);
        wait_in_barrier(rank, 3);
        build_no_core(rank, 0, THREAD_MPI, 1.5);
    }
    CU_ASSERT(finds(0, 1, (struct expected){"busy_host", UNKNOWN, 0, 12, 6, "--exclusive"}));
    CU_ASSERT(says(first_screen(), "core also took 3.00 s of the time in MPI"));
}

static size_t count_findings_with_monitors(double monitor_s)
{
    build_measured_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        starve(rank, 0, "0-63", 0.4, 9.6);
        wait_in_barrier(rank, 0.4);
        profile_add(&built.profile, ROWS_MONITORS,
                    &(struct monitor_row){rank, 1000, (int64_t)(monitor_s * 1e9)});
    }
    return built_analysis()->findings->count;
}

TEST(the_profilers_own_threads_are_no_other_processes)
{
    CU_ASSERT_EQUAL(count_findings_with_monitors(0.01), 1);
    CU_ASSERT_EQUAL(count_findings_with_monitors(0.35), 0);
}

TEST(killed_ranks_that_each_have_a_cpu_are_not_too_many_for_a_busy_host)
{
    build_measured_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        built.ranks[rank].host_cpus = 2;
        starve(rank, 0, "0-1", 0.5, 0);
        built.threads[rank][0].cpu_ns = UNKNOWN;
        wait_in_barrier(rank, 9);
        build_no_core(rank, 0, THREAD_MPI, 8);
    }
    CU_ASSERT(finding_is(built_analysis()->findings->items, "busy_host"));
}

TEST(uneven_work_on_a_busy_host_keeps_the_cost_that_it_has_on_an_idle_one)
{
    build_measured_job(2, 1);
    starve(0, 0, "0-63", 1, 5);
    starve(1, 0, "0-63", 5, 5);
    wait_in_barrier(0, 8);
    wait_in_barrier(1, 0);
    build_no_core(0, 0, THREAD_MPI, 4);
    build_work(40, 0, 0, 0, 1);
    build_work(40, 0, 1, 0, 5);
    CU_ASSERT(finds(0, 2, (struct expected){"busy_host", UNKNOWN, 0, 10, 5, NULL}));
    REQUIRE(finds(1, 2, (struct expected){"collective_imbalance", 20, 1, 4, 2, NULL}));
    CU_ASSERT(cause_is(1, "compute", 40));
}

TEST(ranks_that_finish_apart_on_a_busy_host_are_found_too)
{
    build_measured_job(2, 1);
    starve(0, 0, "0-63", 0.5, 3.5);
    starve(1, 0, "0-63", 1.5, 8.5);
    built.ranks[0].wall_ns = 4 * SECOND;
    built.state_ns[0][0][THREAD_USEFUL] -= 6 * SECOND;
    wait_in_barrier(0, 0);
    wait_in_barrier(1, 0);
    CU_ASSERT(finds(0, 2, (struct expected){"rank_imbalance", UNKNOWN, 1, 5, 2.5, NULL}));
}

TEST(ranks_that_have_no_core_only_while_they_would_wait_anyway_lose_nothing_by_it)
{
    build_measured_job(4, 1);
    for (int rank = 0; rank < 4; rank++) {
        built.ranks[rank].host_cpus = 2;
        starve(rank, 0, "0-1", 0, rank ? 3.3 : 10);
        wait_in_barrier(rank, rank ? 9 : 0);
        build_no_core(rank, 0, THREAD_MPI, rank ? 6.7 : 0);
    }
    CU_ASSERT(finds(0, 1, (struct expected){"collective_imbalance", 20, 0, 27, 3.5, NULL}));
}

TEST(a_lock_on_a_busy_host_keeps_its_cost_too)
{
    build_measured_job(1, 2);
    for (int thread = 0; thread < 2; thread++) {
        starve(0, thread, "0-63", 2.5, 2.5);
        build_construct("lock", 52, thread, 1, 5, 5);
    }
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 2, (struct expected){"busy_host", UNKNOWN, 0, 10, 5, NULL}));
    CU_ASSERT(finds(1, 2, (struct expected){"lock_contention", 52, 0, 5, 2.5, NULL}));
}

static void build_crowded_team(const char *cpus, int64_t host_cpus)
{
    build_measured_job(1, 4);
    built.ranks[0].host_cpus = host_cpus;
    for (int thread = 0; thread < 4; thread++) {
        starve(0, thread, cpus, 0, 5);
        build_construct("loop", 52, thread, 1000000, 1, 9);
        build_no_core(0, thread, THREAD_OPENMP_WAIT, 5);
    }
    build_region(1000000, 10, 0);
}

TEST(a_team_with_too_few_cpus_is_not_told_that_its_regions_are_small)
{
    build_crowded_team("0-1", 2);
    CU_ASSERT(finds(0, 1, (struct expected){"oversubscription", UNKNOWN, 0, 36, 8, "only 2"}));
    build_crowded_team("0-1", 64);
    CU_ASSERT(finds(0, 1, (struct expected){"shared_cores", UNKNOWN, 0, 36, 9, "PE=4"}));
}

TEST(a_sleep_is_named_though_its_rank_waits_as_long_elsewhere)
{
    build_measured_job(2, 1);
    build_work(40, 0, 0, 0, 3);
    build_calls((struct calls){"MPI_Barrier", 21, 0, 1e-5, .peer = ALL});
    build_calls((struct calls){"MPI_Barrier", 21, 1, 3, .peer = ALL});
    build_sleep(30, 1, 0, 2.5);
    wait_in_barrier(0, 2.5);
    wait_in_barrier(1, 0);
    CU_ASSERT(finds(1, 2, (struct expected){"collective_imbalance", 20, 1, 2.5, 2.5, "sleeps"}));
    CU_ASSERT(cause_is(1, "blocked", 30));
    CU_ASSERT_PTR_NULL(built_analysis()->findings->unexplained);
}

TEST(waking_up_at_each_barrier_is_no_busy_host_unless_threads_are_preempted)
{
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        build_measured_job(1, 2);
        for (int thread = 0; thread < 2; thread++) {
            starve(0, thread, "0-63", 0, 4);
            built.threads[0][thread].voluntary_switches = 100000;
            built.threads[0][thread].involuntary_switches = is_busy ? 1000 : 100;
            build_construct("loop", 52, thread, 100000, 1, 9);
            build_no_core(0, thread, THREAD_OPENMP_WAIT, 3);
        }
        build_region(100000, 10, 0);
        CU_ASSERT(is_busy ? finding_of_kind(built_analysis(), "busy_host") != NULL
                          : finds(0, 1,
                                  (struct expected){"slow_wakeups", UNKNOWN, 0, 18, 9,
                                                    "OMP_WAIT_POLICY"}));
    }
}

TEST(too_many_threads_are_named_even_beside_other_processes)
{
    build_measured_job(4, 1);
    for (int rank = 0; rank < 4; rank++) {
        built.ranks[rank].host_cpus = 2;
        starve(rank, 0, "0-1", 9, 1);
    }
    CU_ASSERT(
        finds(0, 1, (struct expected){"oversubscription", UNKNOWN, 0, 36, 8, "other processes"}));
}

TEST(a_library_s_threads_are_named_where_they_take_the_cores)
{
    build_measured_job(2, 2);
    for (int rank = 0; rank < 2; rank++) {
        built.ranks[rank].host_cpus = 2;
        built.threads[rank][1].role = "other";
        starve(rank, 0, "0-1", 5, 5);
        starve(rank, 1, NULL, 5, 5);
    }
    CU_ASSERT(finds(0, 1,
                    (struct expected){"oversubscription", UNKNOWN, 0, 10, 5,
                                      "4 working threads share 2 CPUs. 2 of them are neither"}));
}

TEST(a_little_of_each_state_gets_no_bar_and_much_that_is_unknown_is_not_healthy)
{
    build_measured_job(2, 1);
    for (int state = THREAD_IO; state <= THREAD_UNKNOWN; state++)
        build_state(0, 0, state, 0.01);
    const char *text = first_screen();
    CU_ASSERT(says(text, "looks healthy") && count_of_text(text, "%  ") == 1);

    build_measured_job(2, 1);
    build_state(0, 0, THREAD_UNKNOWN, 1.5);
    text = first_screen();
    CU_ASSERT(says(text, "7.5% of their time off the CPU") && !says(text, "healthy"));
}

TEST(every_state_and_many_findings_still_fit_on_one_screen)
{
    build_measured_job(2, 2);
    for (int rank = 0; rank < 2; rank++) {
        for (int state = THREAD_OPENMP_WAIT; state < TIME_STATE_COUNT; state++)
            for (int thread = 0; thread < 2; thread++)
                build_state(rank, thread, state, 0.8);
        wait_in_barrier(rank, 2 * rank);
        build_no_core(rank, 0, THREAD_OPENMP_WAIT, 0.8);
    }
    CU_ASSERT(built_analysis()->findings->count >= 3);
    const char *text = first_screen();
    CU_ASSERT(count_of_text(text, "\n") <= 24 && longest_line(text) <= 100);
}

/* Steps of 10 ms, in which rank 1 takes 12% longer in the same code. */
static size_t findings_in_uneven_steps(int steps)
{
    stepped_begin(2, 0);
    int64_t top = stepped_stack(UNKNOWN, "main", 1), solve = stepped_stack(top, "solve", 10);
    int64_t meeting = stepped_stack(top, "meet", 30);
    for (int step = 0; step < steps; step++) {
        stepped_work(0, solve, 10);
        stepped_work(1, solve, 11.2);
        stepped_meet(meeting, 0.002);
    }
    return stepped_analysis()->findings->count;
}

/* The same, with the work spread over many functions. */
static size_t findings_in_diffuse_steps(int steps)
{
    enum { FUNCTIONS = 20 };
    static char names[FUNCTIONS][16];
    stepped_begin(2, 0);
    int64_t top = stepped_stack(UNKNOWN, "main", 1), stacks[FUNCTIONS];
    for (int index = 0; index < FUNCTIONS; index++) {
        snprintf(names[index], sizeof names[index], "part%d", index);
        stacks[index] = stepped_stack(top, names[index], 10 + index);
    }
    int64_t meeting = stepped_stack(top, "meet", 40);
    for (int step = 0; step < steps; step++) {
        stepped_work(0, stacks[step % FUNCTIONS], 10);
        stepped_work(1, stacks[step % FUNCTIONS], 11.2);
        stepped_meet(meeting, 0.002);
    }
    return stepped_analysis()->findings->count;
}

TEST(a_small_imbalance_needs_a_run_long_enough_to_tell_it_from_a_slower_core)
{
    CU_ASSERT_EQUAL(findings_in_uneven_steps(100), 0);
    CU_ASSERT_EQUAL(findings_in_uneven_steps(1000), 1);
    CU_ASSERT_EQUAL(findings_in_diffuse_steps(100), 0);
    CU_ASSERT_EQUAL(findings_in_diffuse_steps(1000), 1);
}
