#include "common/core/process.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/mpi/fake_mpi.h"

#include <stdio.h>

static const struct place here = {16, 1}, there = {32, 1};

ISOLATED_TEST(a_place_tells_only_nameless_communicators_apart)
{
    CU_ASSERT(traffic_key_of_communicator("rows", 4, here) ==
              traffic_key_of_communicator("rows", 4, there));
    CU_ASSERT(traffic_key_of_communicator("rows", 4, here) !=
              traffic_key_of_communicator("rows", 5, here));
    CU_ASSERT(traffic_key_of_communicator("", 4, here) !=
              traffic_key_of_communicator("", 4, there));
    CU_ASSERT(traffic_key_of_file("data", SENT) != traffic_key_of_file("data", RECEIVED));
}

ISOLATED_TEST(past_the_cap_traffic_shares_one_row_and_the_profile_says_so)
{
    enum { MADE = 1100 };
    fake_start();
    for (int n = 0; n < 2 * MADE; n++) {
        char name[16];
        snprintf(name, sizeof name, "%d", n % MADE);
        struct traffic *file = traffic_of(this_thread, traffic_key_of_file(name, SENT));
        struct traffic *comm = traffic_of(this_thread, traffic_key_of_communicator(name, 2, here));
        REQUIRE(file && comm);
        file->calls++;
        comm->calls++;
    }
    struct profile profile;
    profile_init(&profile);
    process_end_run();
    process_take_profile(&profile);

    CU_ASSERT_EQUAL(profile.sets[ROWS_MPI_FILES].count, 1025);
    CU_ASSERT_EQUAL(profile.sets[ROWS_MPI_COMMUNICATORS].count, 1025);
    FOR_EACH_ROW (mpi_file_row, row, &profile, ROWS_MPI_FILES)
        CU_ASSERT_EQUAL(row->writes, row->path ? 2 : 152);
    FOR_EACH_ROW (mpi_communicator_row, row, &profile, ROWS_MPI_COMMUNICATORS)
        CU_ASSERT(row->name ? row->calls == 2 : row->calls == 152 && row->size == UNKNOWN);
    int truncated = 0;
    FOR_EACH_ROW (source_row, source, &profile, ROWS_SOURCES)
        truncated += strcmp(source->status, "truncated") == 0;
    CU_ASSERT_EQUAL(truncated, 2);
    profile_release(&profile);
}
