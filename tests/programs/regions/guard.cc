// Scope guards, left by return and by an exception.
#include <mpiprof.h>

#include <cstdio>
#include <stdexcept>

static void fail(int step)
{
    mpiprof::region guard(std::string("a name too long to be held in place ") + "!");
    if (step % 2)
        throw std::runtime_error("odd");
}

int main()
{
    mpiprof::region guard("steps");
    for (int step = 0; step < 4; step++) {
        try {
            fail(step);
        } catch (const std::runtime_error &) {
            continue;
        }
    }
    std::printf("%ld\n", static_cast<long>(mpiprof_region_calls("steps")));
}
