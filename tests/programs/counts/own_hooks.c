/* Another tool's hooks, for a library or for the program itself. */
#include <stdio.h>

#define UNCOUNTED __attribute__((no_instrument_function))

static long entries, exits;

UNCOUNTED void __cyg_profile_func_enter(void *function, void *call_site)
{
    entries += function && call_site;
}

UNCOUNTED void __cyg_profile_func_exit(void *function, void *call_site)
{
    exits += function && call_site;
}

UNCOUNTED __attribute__((destructor)) static void print_counts(void)
{
    printf("entries %ld\nexits %ld\n", entries, exits);
}
