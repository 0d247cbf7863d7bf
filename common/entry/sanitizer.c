/* Lets a program that was built with AddressSanitizer run under the preload. */
#include "common/base/compiler.h"

EXPORTED const char *__asan_default_options(void);

/* ASan otherwise ends a program in which it is not the first library, for fear of missing calls.
 * We pass on each call that we take. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
