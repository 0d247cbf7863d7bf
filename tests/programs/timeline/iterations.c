/* Every iteration takes as long, but the last steps need eight times as many. */
#include "tests/programs/timeline/marks.h"

#include <mpiprof.h>

static void iterate(void)
{
    WORK(1);
}

int main(void)
{
    for (int step = 0; step < 120; step++) {
        mpiprof_region_begin("step");
        for (int iteration = 0; iteration < (step < 100 ? 1 : 8); iteration++) {
            mpiprof_region_begin("iteration");
            iterate();
            mpiprof_region_end("iteration");
        }
        mpiprof_region_end("step");
    }
}
