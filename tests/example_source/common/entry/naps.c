/* The wrapper that feeds the source. Both front libraries export it. */
#include "common/entry/next_definition.h"
#include "common/sources/naps/source.h"

#include <unistd.h>

DEFINE_NEXT(usleep)

EXPORTED int usleep(useconds_t microseconds)
{
    struct nap nap = nap_begin(__builtin_return_address(0));
    int result = next_usleep()(microseconds);
    nap_end(nap);
    return result;
}
