// A std::thread spends 0.3 s on one line and 0.1 s on another, in a function that is inlined.
#include "tests/programs/sampling/burn.h"

#include <thread>

namespace solver
{
__attribute__((always_inline)) inline void work()
{
    BURN(0.3) // @three
    BURN(0.1) // @one
}
} // namespace solver

int main()
{
    std::thread([] { solver::work(); }).join();
    return 0;
}
