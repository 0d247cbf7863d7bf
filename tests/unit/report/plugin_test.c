#include "common/profile/writer.h"
#include "tests/unit/report/example.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fenv.h>

extern const struct profile_writer mpiprof_profile_writer;

TEST(floating_point_traps_neither_fire_nor_change)
{
    struct profile profile;
    example_init(&profile);
    FILE *stream = fopen("/dev/null", "w");
    REQUIRE(stream);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    int enabled = fegetexcept(); /* none, on most aarch64 machines */
    struct analysis *analysis = mpiprof_profile_writer.analyse(&profile);
    bool written = analysis && mpiprof_profile_writer.save(&profile, analysis, false, stream) &&
                   mpiprof_profile_writer.write_report(analysis, "run.json", stream);
    int traps = fedisableexcept(FE_ALL_EXCEPT), raised = fetestexcept(FE_ALL_EXCEPT);
    CU_ASSERT(written && traps == enabled && raised == 0);
    fclose(stream);
    mpiprof_profile_writer.release(analysis);
    profile_release(&profile);
}

TEST(a_full_disk_is_reported)
{
    struct profile profile;
    example_init(&profile);
    FILE *stream = fopen("/dev/full", "w");
    REQUIRE(stream);
    struct analysis *analysis = mpiprof_profile_writer.analyse(&profile);
    REQUIRE(analysis);
    CU_ASSERT(!mpiprof_profile_writer.save(&profile, analysis, false, stream) && errno == ENOSPC);
    clearerr(stream);
    CU_ASSERT(!mpiprof_profile_writer.write_summary(analysis, NULL, false, stream) &&
              errno == ENOSPC);
    fclose(stream);
    mpiprof_profile_writer.release(analysis);
    profile_release(&profile);
}
