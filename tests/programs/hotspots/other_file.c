#include "tests/programs/sampling/burn.h"

OWN_FRAME static void namesake(void)
{
    /* Unlike its namesake, or link-time optimisation would keep only one of them. */
    BURN(0.101);
}

void other_file(void);

void other_file(void)
{
    namesake();
}
