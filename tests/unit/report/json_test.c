#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

TEST(the_view_gives_seconds_and_spreads)
{
    struct profile profile;
    example_init(&profile);
    const char *view = example_json(&profile);
    CU_ASSERT(says(view, "\"command\": \"./solver -n 5\", \"ranks\": 3, \"wall_s\": 10.0,"));
    CU_ASSERT(says(view, "\"name\": \"MPI_Recv\", \"file\": \"/src/halo.c\", \"line\": 88, "
                         "\"function\": \"exchange\", \"module\": null"));
    CU_ASSERT(says(view, "\"over_ranks\": { \"min_s\": 0.0, \"min_rank\": 2, \"mean_s\": 2.0, "
                         "\"max_s\": 5.0, \"max_rank\": 1 }"));
    CU_ASSERT(says(view, "{ \"rank\": 1, \"thread\": 1, \"count\": 0, \"time_s\": 3.0, "
                         "\"work_s\": 3.0, \"wait_s\": 0.0"));
}

TEST(the_view_gives_null_for_what_is_unknown)
{
    struct profile profile;
    example_init(&profile);
    struct mpi_call_row call = example_call("MPI_Send", AT_NO_LINE, 0, 1);
    profile_add(&profile, ROWS_MPI_CALLS, &call);
    profile_add(&profile, ROWS_JOB, &(struct job_row){.ranks = 5, .end = "finalize"});
    const char *view = example_json(&profile);
    CU_ASSERT(says(view, "\"file\": null, \"line\": null, \"function\": null, "
                         "\"module\": \"solver\", \"offset\": 768"));
    CU_ASSERT(says(view, "\"missing_ranks\": [ 3, 4 ]"));
    CU_ASSERT_EQUAL(count_of_text(view, "\"cpu_s\": null"), 4);
    CU_ASSERT_EQUAL(count_of_text(view, "\"peak_rss_bytes\": null"), 3);
}
