/* Lets a program that was built with AddressSanitizer run under the preload. */
#include "common/base/compiler.h"

EXPORTED const char *__asan_default_options(void);

/* ASan otherwise ends a program in which it is not the first library, for fear of missing calls.
 * We pass on each call that we take.
 *
 * Up to GCC 13 and LLVM 16, its search for leaks crashes if a loaded library's thread-local storage
 * happens to lie 16 bytes into a page. The libraries that we load would add to that chance. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0:intercept_tls_get_addr=0";
}
