#include "common/core/ledger.h"
#include "common/core/process.h"
#include "common/core/thread.h"
#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "tests/unit/core/isolated.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

ISOLATED_TEST(a_ranks_ledger_covers_its_measured_time_and_no_more)
{
    errno = EDOM;
    REQUIRE(process_start());
    ledger_switch(&this_thread->record->ledger, THREAD_MPI, clock_ticks());
    ledger_switch(&this_thread->record->ledger, THREAD_USEFUL, clock_ticks());
    process_expect_mpi();
    process_begin_run(&(struct mpi_start){.rank = 2, .ranks = 3, .library = "Some MPI"});
    process_end_run();
    struct profile profile;
    profile_init(&profile);
    process_take_profile(&profile);
    CU_ASSERT_EQUAL(errno, EDOM);

    char problem[256];
    REQUIRE(profile_check(&profile, problem, sizeof problem));
    const struct rank_row *rank = profile_row(&profile, ROWS_RANKS, 0);
    CU_ASSERT(rank->rank == 2 && rank->pid == getpid());
    wide_int sum_ns = 0;
    FOR_EACH_ROW (thread_state_row, time, &profile, ROWS_THREAD_STATES) {
        CU_ASSERT(state_named(time->state) == THREAD_USEFUL ||
                  state_is_off_cpu(state_named(time->state)));
        sum_ns += time->time_ns;
    }
    /* Each row is rounded down. */
    CU_ASSERT(sum_ns <= rank->wall_ns && sum_ns + OFF_CPU_STATE_COUNT >= rank->wall_ns);
    profile_release(&profile);
}

ISOLATED_TEST(the_state_file_stays_until_its_counts_are_reported)
{
    REQUIRE(process_start());
    process_end_run();
    process_finish(false);
    CU_ASSERT_EQUAL(count_entries("state"), 1);
    process_finish(true);
    CU_ASSERT_EQUAL(count_entries("state"), 0);
}

ISOLATED_TEST(a_forked_child_records_nothing_and_its_exit_removes_nothing)
{
    REQUIRE(process_start());
    pid_t child = fork();
    if (child == 0)
        exit(this_thread || process_start() || thread_attach(ROLE_APPLICATION));
    CU_ASSERT(child_succeeds(child));
    CU_ASSERT_EQUAL(count_entries("state"), 1);
}

ISOLATED_TEST(calls_that_come_out_of_turn_change_nothing)
{
    process_end_run();
    process_begin_run(&(struct mpi_start){.rank = 7, .ranks = 8, .library = "Too early"});
    CU_ASSERT_EQUAL(count_entries("state"), -1);
    process_expect_mpi();
    process_begin_run(&(struct mpi_start){.rank = 2, .ranks = 3, .library = "Some MPI"});
    process_report_at_exit();
    process_expect_mpi();
    process_begin_run(&(struct mpi_start){.rank = 0, .ranks = 1, .library = "Too late"});
    CU_ASSERT(process_start());
    process_end_run();
    CU_ASSERT_FALSE(process_start());
    CU_ASSERT_EQUAL(count_entries("state"), 1);

    struct profile profile;
    profile_init(&profile);
    process_take_profile(&profile);
    const struct rank_row *rank = profile_row(&profile, ROWS_RANKS, 0);
    CU_ASSERT_EQUAL(rank->rank, 2);
    profile_release(&profile);
}
