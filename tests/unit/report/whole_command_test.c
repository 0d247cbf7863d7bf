#include "common/profile/folding/outliers.h"
#include "report/findings/findings.h"
#include "tests/unit/report/constructed.h"
#include "tests/unit/unit.h"

static wide_int ns_of(double seconds)
{
    return (wide_int)(seconds * 1e9);
}

/* Rank 1 comes last, and rank 0 waits for it in MPI_Init. */
static void build_startup(double launch_s, double before_s, double init_s)
{
    build_job(2, 1);
    for (int rank = 0; rank < 2; rank++) {
        built.ranks[rank].launch_ns = ns_of(launch_s);
        built.ranks[rank].before_init_ns = ns_of(rank ? before_s : 0.01);
        built.ranks[rank].init_ns = ns_of(rank ? init_s : init_s + before_s - 0.01);
    }
}

TEST(the_start_up_is_that_of_the_last_rank_to_arrive)
{
    build_startup(0.1, 5, 0.3);
    CU_ASSERT(is_near(built_analysis()->command.total_ns, 15.4));
    CU_ASSERT(
        finds(0, 1, (struct expected){"slow_startup", UNKNOWN, 1, 10, 5, "to reach MPI_Init"}));
}

TEST(no_rank_is_blamed_for_a_slow_launcher_or_init)
{
    build_startup(4, 0.1, 0.3);
    CU_ASSERT(finds(0, 1, (struct expected){"slow_startup", UNKNOWN, UNKNOWN, 8, 4, "launcher's"}));
    build_startup(0.1, 0.1, 3);
    CU_ASSERT(
        finds(0, 1, (struct expected){"slow_startup", UNKNOWN, UNKNOWN, 6, 3, "MPI_Init takes"}));
}

TEST(an_ordinary_start_up_and_our_own_report_are_no_findings)
{
    build_startup(0.5, 0.4, 1.5);
    built.ranks[0].report_ns = ns_of(5);
    CU_ASSERT(built_analysis()->findings->count == 0);
    CU_ASSERT(is_near(built_analysis()->command.total_ns, 17.4));
}

TEST(the_end_is_that_of_the_rank_that_takes_longest_over_it)
{
    build_startup(0.1, 0.1, 0.3);
    for (int rank = 0; rank < 2; rank++) {
        built.ranks[rank].report_ns = ns_of(0.1);
        built.ranks[rank].after_finalize_ns = ns_of(3 * rank);
        built.ranks[rank].launcher_end_ns = ns_of(3.1 - 3 * rank);
    }
    CU_ASSERT(is_near(built_analysis()->command.total_ns, 13.7));
    CU_ASSERT(finds(0, 1, (struct expected){"slow_shutdown", UNKNOWN, 1, 6, 3, "goes on for"}));
}

TEST(a_folded_job_lists_the_last_rank_to_arrive)
{
    build_job(MOST_RANKS, 1);
    built.ranks[5].before_init_ns = ns_of(5);
    struct outliers outliers = {0};
    outliers_add(&outliers, built_analysis()->profile);
    struct listed_ranks listed = outliers_list(&outliers, 1);
    CU_ASSERT(rank_is_listed(&listed, 5) && !rank_is_listed(&listed, 4));
}
