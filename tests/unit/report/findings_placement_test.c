#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

static void run_all_on(const char *cpus, int64_t host_cpus, int64_t cpu_ns)
{
    for (int rank = 0; rank < built.job.ranks; rank++) {
        built.ranks[rank].host_cpus = host_cpus;
        for (int thread = 0; thread < built.thread_count; thread++) {
            built.threads[rank][thread].cpus = cpus;
            built.threads[rank][thread].cpu_ns = cpu_ns;
        }
    }
}

TEST(a_team_bound_to_one_core_gets_its_launcher_s_option)
{
    build_job(1, 4);
    run_all_on("3", 64, 10 * SECOND / 4);
    CU_ASSERT(finds(
        0, 1, (struct expected){"shared_cores", UNKNOWN, 0, 30, 7.5, "mpirun --map-by slot:PE=4"}));
    build_job(1, 4);
    run_all_on("3", 64, 10 * SECOND / 4);
    built.job.mpi_library = "MPICH Version: 4.0.2";
    CU_ASSERT(finds(
        0, 1, (struct expected){"shared_cores", UNKNOWN, 0, 30, 7.5, "mpiexec -bind-to core:4"}));
}

TEST(a_shared_core_takes_its_part_out_of_an_uneven_team_s_wait)
{
    build_job(1, 2);
    run_all_on("0", 2, 8 * SECOND);
    built.threads[0][1].cpu_ns = 2 * SECOND;
    build_construct("loop", 52, 0, 1, 8, 2);
    build_construct("loop", 52, 1, 1, 2, 8);
    build_work(60, 0, 0, 0, 8);
    build_work(60, 0, 0, 1, 2);
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 2, (struct expected){"openmp_imbalance", 52, 0, 6, 3, NULL}));
    CU_ASSERT(finds(1, 2, (struct expected){"shared_cores", UNKNOWN, 0, 4, 2, NULL}));
}

TEST(ranks_that_share_a_core_are_found_too)
{
    build_job(2, 1);
    run_all_on("0", 64, 5 * SECOND);
    CU_ASSERT(finds(0, 1, (struct expected){"shared_cores", UNKNOWN, 0, 10, 5, NULL}));
}

TEST(more_working_threads_than_cpus_are_oversubscription_and_sleeping_ones_are_not)
{
    build_job(4, 1);
    run_all_on("0-1", 2, 5 * SECOND);
    CU_ASSERT(finds(0, 1,
                    (struct expected){"oversubscription", UNKNOWN, 0, 20, 5,
                                      "4 working threads share 2 CPUs"}));
    build_job(4, 1);
    run_all_on("0-1", 2, SECOND / 100);
    CU_ASSERT_EQUAL(built_analysis()->findings->count, 0);
}

TEST(threads_that_work_in_turn_need_no_more_cpus)
{
    build_job(1, 4);
    run_all_on("0-1", 2, 10 * SECOND / 4);
    for (int thread = 0; thread < 4; thread++) {
        build_construct("critical", 52, thread, 1, 2.5, 7.5);
        build_work(60, 0, 0, thread, 2.5);
    }
    build_region(1, 10, 0);
    CU_ASSERT(finds(0, 1, (struct expected){"lock_contention", 52, 0, 30, 7.5, NULL}));
}

TEST(a_slow_host_takes_the_waiting_that_it_causes)
{
    build_job(6, 1);
    built.ranks[4].host = built.ranks[5].host = "elm";
    for (int rank = 0; rank < 6; rank++)
        build_calls((struct calls){"MPI_Barrier", 20, rank, rank < 4 ? 3 : 1e-5, .peer = ALL});
    CU_ASSERT(finds(0, 1, (struct expected){"slow_host", UNKNOWN, 4, 12, 3, "--exclude=elm"}));
}

TEST(a_team_across_numa_nodes_is_a_note_with_no_cost)
{
    build_job(2, 4);
    built.ranks[0].numa_nodes = "0";
    built.ranks[1].numa_nodes = "0-1";
    CU_ASSERT(finds(0, 1, (struct expected){"numa_spread", UNKNOWN, 1, .words = "numa:PE=4"}));
}
