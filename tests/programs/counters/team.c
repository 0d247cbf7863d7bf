/* Every thread of a team begins one region, for the same 0.2 s. */
#include <mpiprof.h>
#include <unistd.h>

int main(void)
{
#pragma omp parallel num_threads(4)
    {
        mpiprof_region_begin("each");
        usleep(200000);
        mpiprof_region_end("each");
    }
    return 0;
}
