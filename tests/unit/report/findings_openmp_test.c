#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

TEST(serial_code_is_placed_by_its_samples)
{
    build_job(1, 4);
    build_work(30, 0, 0, 0, 4);
    build_work(60, 0, 0, 0, 6);
    build_region(1, 6, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"serial_code", 30, 0, 12, 3, "most of all in f30"}));
}

TEST(an_uneven_loop_names_its_thread_and_code)
{
    build_job(1, 4);
    for (int thread = 0; thread < 4; thread++) {
        build_construct("loop", 52, thread, 1, thread == 2 ? 10 : 6, thread == 2 ? 0 : 4);
        build_work(60, 0, 0, thread, 6);
    }
    build_work(61, 0, 0, 2, 4);
    build_region(1, 10, 0);
    CU_ASSERT(finds(
        0, 1,
        (struct expected){
            "openmp_imbalance", 52, 0, 12, 3,
            "Thread 2 works 1.4 times as long as the mean thread, above all in f61 (job.c:61)"}));
}

TEST(a_thread_that_seldom_gets_a_cpu_still_has_its_code_named)
{
    build_job(1, 2);
    build_construct("loop", 52, 0, 1, 6, 4);
    build_construct("loop", 52, 1, 1, 10, 0);
    build_work(61, 0, 0, 1, 0.5);
    build_region(1, 10, 0);
    CU_ASSERT(finds(
        0, 1, (struct expected){"openmp_imbalance", 52, 0, 4, 2, "500 ms of the delay in f61"}));
    build_job(1, 2);
    build_work(30, 0, 0, 0, 0.2);
    build_region(1, 6, 0);
    CU_ASSERT(
        finds(0, 1, (struct expected){"serial_code", 30, 0, 4, 2, "200 ms of the delay in f30"}));
}

TEST(the_remedy_for_uneven_threads_fits_the_construct)
{
    build_job(1, 2);
    build_construct("barrier", 52, 1, 1, 0, 4);
    build_region(1, 10, 0);
    CU_ASSERT(
        finds(0, 1, (struct expected){"openmp_imbalance", 52, 0, 4, 2, "the work before it"}));
    build_job(1, 2);
    build_construct("sections", 52, 1, 1, 6, 0);
    build_construct("parallel", REGION_LINE, 1, 0, 0, 4);
    build_region(1, 10, 0);
    CU_ASSERT(finds(
        0, 1, (struct expected){"openmp_imbalance", REGION_LINE, 0, 4, 2, "Make the sections"}));
}

TEST(workers_that_a_region_leaves_out_are_idle_at_that_region)
{
    build_job(1, 4);
    built.thread_count = 2;
    build_region(1, 8, 0);
    for (; built.thread_count < 4; built.thread_count++) {
        wide_int *state_ns = built.state_ns[0][built.thread_count];
        state_ns[THREAD_IDLE] = state_ns[THREAD_USEFUL];
        state_ns[THREAD_USEFUL] = 0;
    }
    CU_ASSERT(finds(
        0, 2,
        (struct expected){"serial_code", REGION_LINE, 0, 16, 4, "runs on 2 of the 4 threads"}));
    CU_ASSERT(finds(
        1, 2, (struct expected){"serial_code", UNKNOWN, 0, 6, 1.5, "outside parallel regions"}));
}

TEST(the_barrier_after_a_contended_lock_is_part_of_its_cost)
{
    build_job(1, 2);
    build_construct("critical", 52, 1, 1, 5, 5);
    build_construct("parallel", REGION_LINE, 0, 0, 0, 5);
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"lock_contention", 52, 0, 10, 5, NULL}));
}

/* Each of two threads holds a critical construct for 4 s, and waits 4 s for it. */
static void queue_with_io(double io_s)
{
    build_job(1, 2);
    build_sources();
    for (int thread = 0; thread < 2; thread++) {
        build_construct("critical", 52, thread, 1, 4, 4);
        build_state(0, thread, THREAD_IO, io_s);
    }
    build_region(1, 8.5, 0);
}

TEST(the_queue_for_a_critical_construct_that_does_io_is_part_of_that_io)
{
    queue_with_io(4);
    const struct findings *findings = built_analysis()->findings;
    REQUIRE(findings->count && finding_is(findings->items, "file_io"));
    CU_ASSERT(is_near(findings->items->gain_ns, 8) && is_near(findings->items->cost_ns, 16));
    queue_with_io(0.5);
    CU_ASSERT(finding_is(built_analysis()->findings->items, "lock_contention"));
}

TEST(small_regions_cost_their_management_and_their_waits)
{
    build_job(1, 2);
    build_construct("parallel", REGION_LINE, 1, 0, 0, 2);
    build_region(1000000, 10, 3);
    CU_ASSERT(finds(0, 1, (struct expected){"small_regions", REGION_LINE, 0, 8, 4, NULL}));
}

TEST(the_moments_between_small_regions_are_no_serial_code)
{
    build_job(1, 2);
    build_region(1000000, 9, 3);
    CU_ASSERT(finds(0, 1, (struct expected){"small_regions", REGION_LINE, 0, 7, 3.5, NULL}));
}

TEST(tasks_are_too_fine_or_too_few)
{
    build_job(1, 2);
    build_construct("task", 52, 0, 5000000, 4, 0);
    build_region(1, 10, 3);
    CU_ASSERT(finds(0, 1, (struct expected){"fine_tasks", 52, 0, 6, 3, "800 ns on average"}));
    build_job(1, 2);
    build_construct("task", 52, 0, 1, 10, 0);
    build_construct("single", 51, 1, 1, 0, 10);
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"few_tasks", 52, 0, 10, 5, NULL}));
}

TEST(idle_time_is_divided_between_serial_code_and_mpi_and_counted_once)
{
    build_job(1, 4);
    build_calls((struct calls){"MPI_Alltoall", 12, 0, 4, .peer = ALL, .bytes = 1 << 30});
    build_region(1, 4, 0);
    CU_ASSERT(finds(0, 2, (struct expected){"idle_during_mpi", 12, 0, 12, 3, NULL}));
    CU_ASSERT(finds(1, 2, (struct expected){"serial_code", UNKNOWN, 0, 6, 1.5, NULL}));
}

TEST(threads_that_stand_still_for_a_late_rank_are_part_of_that_wait)
{
    build_job(2, 2);
    build_calls((struct calls){"MPI_Recv", 12, 0, 4, .peer = 1});
    build_region(1, 6, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 1, 8, 2, NULL}));
}

TEST(work_that_falls_to_one_thread_of_one_rank_is_one_finding)
{
    build_job(2, 2);
    build_construct("loop", 52, 0, 1, 10, 0);
    build_construct("loop", 52, 1, 1, 2, 8);
    build_work(61, 0, 0, 0, 8);
    build_region(1, 10, 0);
    build_calls((struct calls){"MPI_Recv", 12, 1, 8, .peer = 0});
    build_state(1, 1, THREAD_IDLE, 10);
    CU_ASSERT(finds(0, 1,
                    (struct expected){"late_sender", 12, 0, 24, 6,
                                      "Thread 0 of rank 0 has more work than all others"}));
}

TEST(uneven_threads_on_a_rank_that_waits_anyway_have_nothing_to_gain)
{
    build_job(2, 2);
    build_construct("loop", 52, 0, 1, 5, 0);
    build_construct("loop", 52, 1, 1, 1, 4);
    build_calls((struct calls){"MPI_Recv", 12, 0, 5, .peer = 1});
    build_region(1, 5, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"late_sender", 12, 1, 10, 2.5, NULL}));
}

TEST(a_first_thread_that_sleeps_gains_all_of_that_and_leaves_nothing_unexplained)
{
    build_job(1, 2);
    build_sources();
    build_sleep(30, 0, 0, 4);
    build_region(1, 6, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"serial_code", 30, 0, 4, 4, "Remove that sleep"}));
    CU_ASSERT_PTR_NULL(built_analysis()->findings->unexplained);
}

TEST(the_runtimes_time_within_a_loop_is_for_its_chunks)
{
    build_job(1, 2);
    for (int thread = 0; thread < 2; thread++) {
        build_construct("loop", 52, thread, 1, 10, 0);
        build_work(60, 0, 0, thread, 3);
        profile_add(&built.profile, ROWS_SAMPLES,
                    &(struct sample_row){60, "openmp_overhead", EXAMPLE_MODULE, REGION_LINE, 0,
                                         thread, .samples = 700, .time_ns = 7 * (wide_int)SECOND});
    }
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"loop_overhead", REGION_LINE, 0, 14, 7, "chunk size"}));
}
