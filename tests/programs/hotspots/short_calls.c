/* Calls a library function so short that the jump to it takes much of the time. */
#include "tests/programs/sampling/burn.h"

#include <stdlib.h>

int main(void)
{
    for (double end = cpu_seconds() + 0.5; cpu_seconds() < end;)
        for (int step = 0; step < 100000; step++) {
            volatile long size = labs(step);
            (void)size;
        }
    return 0;
}
