/* Built twice, with FUNCTION named differently, to be loaded in turn at one address. */
#ifndef FUNCTION
#define FUNCTION first_plugin
#endif

__attribute__((noinline)) static void FUNCTION(int steps)
{
    for (volatile int step = 0; step < steps; step++) {
    }
}

void run_plugin(int steps);

void run_plugin(int steps)
{
    FUNCTION(steps);
    __asm__ volatile("" ::: "memory");
}
