#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

static struct profile profile;
static struct analysis analysis;

static void add_call(struct mpi_call_row call)
{
    profile_add(&profile, ROWS_MPI_CALLS, &call);
}

static void finish(void)
{
    analysis_release(&analysis);
    profile_release(&profile);
}

TEST(the_ledger_is_summed_by_rank_and_for_the_job)
{
    example_init(&profile);
    example_analyse(&analysis, &profile);
    const struct job_summary *job = &analysis.job;
    CU_ASSERT_EQUAL(job->time.measured_ns, 40 * SECOND);
    CU_ASSERT_EQUAL(job->time.state_ns[THREAD_USEFUL], 26 * SECOND);
    CU_ASSERT_EQUAL(job->ranks[1].time.state_ns[THREAD_MPI], 5 * SECOND);
    CU_ASSERT_EQUAL(job->ranks[1].threads, 2);
    CU_ASSERT_EQUAL(job->hosts, 2);
    CU_ASSERT_EQUAL(job->missing_count, 0);
    finish();
}

TEST(addresses_on_one_line_are_one_site_and_an_absent_rank_counts_as_zero)
{
    example_init(&profile);
    example_analyse(&analysis, &profile);
    REQUIRE(analysis.sites.count == 1);
    const struct call_summary *site = analysis.sites.items;
    CU_ASSERT(site->sum.calls == 3 && site->sum.time_ns == 6 * SECOND && !site->estimated);
    CU_ASSERT(site->sum.min_ns == SECOND && site->sum.max_ns == 3 * SECOND);
    CU_ASSERT(site->time.min == 0 && site->time.min_rank == 2);
    CU_ASSERT(site->time.max == 5 * SECOND && site->time.max_rank == 1);
    CU_ASSERT_EQUAL(spread_mean(&site->time), 2 * SECOND);
    finish();
}

TEST(addresses_with_no_line_stay_apart_within_one_function)
{
    example_init(&profile);
    for (int64_t offset = AT_NO_LINE; offset < AT_NO_LINE + 2; offset++) {
        profile_add(&profile, ROWS_LOCATIONS,
                    &(struct location_row){EXAMPLE_MODULE, offset, "solve", NULL, .line = UNKNOWN});
        add_call(example_call("MPI_Send", offset, 2, 5));
    }
    example_analyse(&analysis, &profile);
    REQUIRE(analysis.sites.count == 3 && analysis.functions.count == 2);
    const struct call_summary *site = &analysis.sites.items[2];
    CU_ASSERT_STRING_EQUAL(site->key->place.module_name, "solver");
    CU_ASSERT_EQUAL(site->key->place.offset, AT_NO_LINE + 1);
    CU_ASSERT(site->time.min == 0 && site->time.min_rank == 0 && site->time.max_rank == 2);
    CU_ASSERT_EQUAL(analysis.functions.items[1].sum.calls, 2);
    finish();
}

TEST(init_is_ranked_after_the_run_however_long_it_took)
{
    example_init(&profile);
    add_call(example_call("MPI_Init_thread", AT_NO_LINE, 0, 99 * SECOND));
    add_call(example_call("MPI_Initialized", AT_NO_LINE, 0, 1));
    example_analyse(&analysis, &profile);
    REQUIRE(analysis.functions.count == 3 && analysis.functions.count_in_run == 2);
    CU_ASSERT_STRING_EQUAL(analysis.functions.items[2].key->name, "MPI_Init_thread");
    CU_ASSERT(analysis.functions.items[2].outside_run);
    finish();
}

TEST(calls_that_were_never_timed_have_no_time)
{
    example_init(&profile);
    struct mpi_call_row query = example_call("MPI_Comm_rank", AT_HALO, 0, 0);
    query.timed_calls = 0;
    add_call(query);
    example_analyse(&analysis, &profile);
    const struct call_summary *site = &analysis.sites.items[1];
    CU_ASSERT(site->sum.time_ns == UNKNOWN && site->sum.min_ns == UNKNOWN && site->time.ranks == 0);
    finish();
}

TEST(a_sites_size_bars_are_united_over_its_addresses)
{
    example_init(&profile);
    static const struct mpi_size_row sizes[] = {{"MPI_Recv", EXAMPLE_MODULE, AT_HALO, 64, 1},
                                                {"MPI_Recv", EXAMPLE_MODULE, AT_HALO_AGAIN, 8, 2},
                                                {"MPI_Recv", EXAMPLE_MODULE, AT_HALO_AGAIN, 64, 4}};
    for (size_t index = 0; index < COUNT_OF(sizes); index++)
        profile_add(&profile, ROWS_MPI_SIZES, &sizes[index]);
    example_analyse(&analysis, &profile);
    const struct call_summary *site = analysis.sites.items;
    REQUIRE(site->sizes.count == 2 && site->messages == 7);
    const struct mpi_size_row *small = site->sizes.items[0].sum, *large = site->sizes.items[1].sum;
    CU_ASSERT(small->least_bytes == 8 && small->messages == 2);
    CU_ASSERT(large->least_bytes == 64 && large->messages == 5);
    finish();
}

TEST(missing_ranks_and_other_programs_are_found)
{
    example_init(&profile);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 9, .end = "finalize"});
    example_add_rank(&profile, 5, "./ocean b");
    example_add_rank(&profile, 6, "./ocean a");
    example_analyse(&analysis, &profile);
    const struct job_summary *job = &analysis.job;
    REQUIRE(job->missing_count == 2 && job->program_count == 2);
    CU_ASSERT(job->missing[0].first == 3 && job->missing[0].last == 4);
    CU_ASSERT(job->missing[1].first == 7 && job->missing[1].last == 8);
    CU_ASSERT_STRING_EQUAL(job->command, "./solver -n 5");
    CU_ASSERT_STRING_EQUAL(job->programs[1].command, "./ocean b");
    CU_ASSERT(job->programs[1].first_rank == 5 && job->programs[1].ranks == 2);
    CU_ASSERT_EQUAL(job->ranks[3].time.state_ns[THREAD_MPI], UNKNOWN);
    finish();
}

TEST(traffic_is_summed_over_ranks_and_ranked)
{
    example_init(&profile);
    for (int64_t rank = 0; rank < 2; rank++) {
        profile_add(&profile, ROWS_MPI_PAIRS, &(struct mpi_pair_row){rank, 2, 1, 10 + rank});
        profile_add(&profile, ROWS_MPI_FILES,
                    &(struct mpi_file_row){"out", rank, 0, 0, 0, 1, 3000, SECOND + rank * SECOND});
        for (int64_t size = 2; size <= 3; size++)
            profile_add(
                &profile, ROWS_MPI_COMMUNICATORS,
                &(struct mpi_communicator_row){"row", size, NULL, UNKNOWN, rank, 4, size, 7, 0});
    }
    example_analyse(&analysis, &profile);
    REQUIRE(example_row_count(&analysis, "mpi.communicators") == 2 &&
            example_row_count(&analysis, "mpi.files") == 1);
    CU_ASSERT_EQUAL(example_cell(&analysis, "mpi.communicators", 0, "size").number, 3);
    CU_ASSERT_EQUAL(example_cell(&analysis, "mpi.communicators", 0, "calls").number, 8);
    CU_ASSERT_DOUBLE_EQUAL(example_cell(&analysis, "mpi.files", 0, "write_bytes_per_s").real, 2000,
                           1e-9);
    CU_ASSERT(example_cell(&analysis, "mpi.files", 0, "read_bytes_per_s").real < 0);
    analysis_release(&analysis);
    CU_ASSERT(says(example_report(&profile, (struct text_options){0}),
                   "From To Bytes Messages 1 2 11 B 1 0 2 10 B 1"));
}

TEST(a_construct_is_summed_by_thread_over_its_addresses)
{
    example_init(&profile);
    for (int64_t offset = AT_HALO; offset <= AT_HALO_AGAIN; offset += AT_HALO_AGAIN - AT_HALO)
        profile_add(&profile, ROWS_CONSTRUCTS,
                    &(struct construct_row){.kind = "barrier",
                                            .module = EXAMPLE_MODULE,
                                            .offset = offset,
                                            .count = 2,
                                            .wait_ns = 10});
    example_analyse(&analysis, &profile);
    REQUIRE(analysis.constructs.count == 2);
    const struct group *region = analysis.constructs.items, *barrier = region + 1;
    const struct construct_row *sum = region->sum;
    CU_ASSERT(sum->count == 1 && sum->work_ns == 4 * SECOND);
    CU_ASSERT(region->parts.count == 2 &&
              spread_of_group(region, COLUMN(construct_row, time_ns)).max_rank == 1);
    CU_ASSERT(barrier->parts.count == 1 &&
              group_value(barrier->parts.items, COLUMN(construct_row, wait_ns)) == 20);
    finish();
}

TEST(sums_go_past_64_bits)
{
    example_init(&profile);
    example_analyse(&analysis, &profile);
    wide_int before_ns = analysis.sites.items[0].sum.time_ns;
    finish();
    example_init(&profile);
    add_call(example_call("MPI_Recv", AT_HALO, 2, INT64_MAX));
    example_analyse(&analysis, &profile);
    CU_ASSERT_EQUAL(analysis.sites.items[0].sum.time_ns, before_ns + INT64_MAX);
    finish();
}
