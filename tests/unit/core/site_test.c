#include "common/core/process.h"
#include "common/core/site.h"
#include "common/profile/registry.h"
#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"
#include "tests/unit/core/isolated.h"

enum { SITES = 5000 };

/* Any address in the program will do for a site. */
static const char code[SITES + 1] = "code";

static void count_call(uint16_t id, const char *name, const void *return_address)
{
    uint64_t key = site_key(id, return_address);
    struct mpi_site_record *site = site_find(this_thread, RECORD_MPI_SITE, key);
    if (!site)
        site = site_add(this_thread, RECORD_MPI_SITE, key, name, sizeof *site);
    REQUIRE(site);
    site->timing.calls++;
}

ISOLATED_TEST(past_the_cap_totals_stay_exact_and_the_profile_says_so)
{
    REQUIRE(process_start());
    for (int round = 0; round < 2; round++)
        for (int n = 1; n <= SITES; n++)
            count_call(1 + n % 2, n % 2 ? "MPI_Send" : "MPI_Recv", &code[n]);
    struct profile profile;
    profile_init(&profile);
    process_end_run();
    process_take_profile(&profile);

    wide_int sends = 0, placed = 0, unplaced = 0;
    FOR_EACH_ROW (mpi_call_row, row, &profile, ROWS_MPI_CALLS) {
        sends += strcmp(row->name, "MPI_Send") == 0 ? row->calls : 0;
        *(row->module ? &placed : &unplaced) += row->calls;
    }
    CU_ASSERT(sends == 5000 && placed == 8192 && unplaced == 1808);
    CU_ASSERT_EQUAL(profile.sets[ROWS_MPI_CALLS].count, 4096 + 2);
    int truncated = 0;
    FOR_EACH_ROW (source_row, source, &profile, ROWS_SOURCES)
        truncated += strcmp(source->name, "sites") == 0 && strcmp(source->status, "truncated") == 0;
    CU_ASSERT_EQUAL(truncated, 1);
    profile_release(&profile);
}
