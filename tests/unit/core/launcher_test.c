#include "common/base/launcher.h"
#include "tests/unit/core/isolated.h"

#include <stdlib.h>
#include <unistd.h>

ISOLATED_TEST(a_process_with_no_launcher_is_first_and_in_no_job)
{
    CU_ASSERT(launcher_is_first_process());
    CU_ASSERT_PTR_NULL(launcher_job_id());
}

ISOLATED_TEST(the_launchers_rank_beats_the_batch_scripts)
{
    setenv("SLURM_PROCID", "0", 1);
    setenv("OMPI_COMM_WORLD_RANK", "10", 1);
    CU_ASSERT_FALSE(launcher_is_first_process());
    setenv("SLURM_PROCID", "4", 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    CU_ASSERT(launcher_is_first_process());
}

ISOLATED_TEST(an_empty_variable_counts_as_unset)
{
    setenv("SLURM_JOB_ID", "", 1);
    setenv("PBS_JOBID", "81.head", 1);
    CU_ASSERT_STRING_EQUAL(launcher_job_id(), "81.head");
}

ISOLATED_TEST(the_shell_of_srun_pty_is_no_rank_but_those_launched_from_it_are)
{
    REQUIRE(setsid() > 0); /* leaves any terminal */
    setenv("SLURM_STEP_ID", "0", 1);
    setenv("SLURM_STEP_NUM_TASKS", "1", 1);
    CU_ASSERT(launcher_started_this_process());
    setenv("SLURM_PTY_PORT", "40000", 1);
    CU_ASSERT_FALSE(launcher_started_this_process());
    setenv("SLURM_STEP_NUM_TASKS", "4", 1);
    CU_ASSERT(launcher_started_this_process());
    setenv("SLURM_STEP_NUM_TASKS", "1", 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    CU_ASSERT(launcher_started_this_process());
}

ISOLATED_TEST(the_ranks_of_crays_launchers_are_told_apart)
{
    setenv("ALPS_APP_PE", "3", 1);
    CU_ASSERT(launcher_started_this_process());
    CU_ASSERT_FALSE(launcher_is_first_process());
    setenv("PALS_RANKID", "0", 1);
    CU_ASSERT(launcher_is_first_process());
}
