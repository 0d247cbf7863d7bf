#include "tests/programs/sampling/burn.h"

OWN_FRAME static void namesake(void)
{
    BURN(0.1);
}

void other_file(void);

void other_file(void)
{
    namesake();
}
