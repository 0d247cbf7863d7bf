// Two parallel regions, each with its own hot line, in a method and in a function.
#include "tests/programs/sampling/burn.h"

#include <vector>

namespace mesh
{
struct Grid {
    std::vector<double> shares_s{0.1, 0.1};
    OWN_FRAME void relax();
};

void Grid::relax()
{
#pragma omp parallel num_threads(2) // @relax
#pragma omp for schedule(guided)
    for (double share_s : shares_s)
        BURN(share_s); // @relax_line
    STAY_ON_STACK();
}
} // namespace mesh

OWN_FRAME static void smooth()
{
#pragma omp parallel num_threads(2) // @smooth
    BURN(0.05);                     // @smooth_line
    STAY_ON_STACK();
}

int main()
{
    mesh::Grid().relax();
    smooth();
    return 0;
}
