#include "common/profile/checks/invariants.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/unit.h"

static char problem[256];

/* Checks rank 0 of a job of two, with one more row. */
static bool passes_with(enum row_kind kind, const void *row)
{
    struct profile profile;
    profile_init(&profile);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 2, .end = "finalize"});
    profile_add(&profile, ROWS_RANKS, &(struct rank_row){.rank = 0});
    profile_add(&profile, ROWS_THREADS, &(struct thread_row){.role = "main"});
    profile_add(&profile, kind, row);
    profile_normalize(&profile);
    bool sound = profile_check(&profile, problem, sizeof problem);
    profile_release(&profile);
    return sound;
}

static bool fails_with(enum row_kind kind, const void *row, const char *words)
{
    return !passes_with(kind, row) && strstr(problem, words);
}

#define CALL(...)                                                                                  \
    ROWS_MPI_CALLS, &(struct mpi_call_row)                                                         \
    {                                                                                              \
        "MPI_Send", __VA_ARGS__                                                                    \
    }

TEST(optional_columns_may_be_unknown_and_a_receiver_may_be_missing)
{
    CU_ASSERT(passes_with(CALL(.offset = UNKNOWN, .min_ns = UNKNOWN, .max_ns = UNKNOWN)));
    CU_ASSERT(passes_with(ROWS_MPI_PAIRS, &(struct mpi_pair_row){0, 1, 1, 8}));
}

TEST(a_missing_or_negative_cell_is_named)
{
    CU_ASSERT(fails_with(CALL(.time_ns = UNKNOWN), "\"time_ns\""));
    CU_ASSERT(fails_with(CALL(.offset = -2), "\"offset\""));
    CU_ASSERT(fails_with(ROWS_MODULES, &(struct module_row){"m", .path = NULL}, "\"path\""));
}

TEST(every_rank_and_thread_that_is_named_must_exist)
{
    CU_ASSERT(fails_with(CALL(.thread = 1), "thread that is not listed"));
    CU_ASSERT(fails_with(ROWS_MPI_FILES, &(struct mpi_file_row){.rank = 1}, "rank that is not"));
    CU_ASSERT(fails_with(ROWS_RANKS, &(struct rank_row){.rank = 2}, "number of ranks"));
    CU_ASSERT(fails_with(ROWS_MPI_PAIRS, &(struct mpi_pair_row){0, 2, 1, 8}, "outside the job"));
}

TEST(a_threads_time_is_in_a_known_state)
{
    CU_ASSERT(passes_with(ROWS_THREAD_STATES, &(struct thread_state_row){.state = "idle"}));
    CU_ASSERT(
        fails_with(ROWS_THREAD_STATES, &(struct thread_state_row){.state = "asleep"}, "state"));
    CU_ASSERT(
        fails_with(ROWS_THREAD_STATES, &(struct thread_state_row){.state = "profiler"}, "state"));
}

TEST(a_sites_figures_must_agree)
{
    CU_ASSERT(fails_with(CALL(.calls = 1, .timed_calls = 2), "more timed calls"));
    CU_ASSERT(fails_with(CALL(.min_ns = 2, .max_ns = 1), "shortest"));
}

TEST(a_profile_needs_a_job_and_a_rank)
{
    struct profile profile;
    profile_init(&profile);
    CU_ASSERT_FALSE(profile_check(&profile, problem, sizeof problem));
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 1, .end = "exit"});
    CU_ASSERT_FALSE(profile_check(&profile, problem, sizeof problem));
    CU_ASSERT_STRING_EQUAL(problem, "it has no ranks");
    profile_release(&profile);
}
