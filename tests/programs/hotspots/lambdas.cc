/* Two lambdas of one function, with a 3:1 split. */
#include "tests/programs/sampling/burn.h"

#include <thread>

int main()
{
    std::thread longer([] { BURN(0.15) });
    {
        std::thread shorter([] { BURN(0.05) });
        shorter.join();
    }
    longer.join();
}
