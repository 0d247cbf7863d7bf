/* Corrects the code addresses that an OMPT runtime gives. They may be null, or lie in the runtime:
 * for a taskloop, after a tail call, and now and then for no reason of the program's. */
#ifndef MPIPROF_OMPPROF_OMPT_ADDRESS_H
#define MPIPROF_OMPPROF_OMPT_ADDRESS_H

#include "libompprof/code/range.h"
#include "libompprof/model/recorder.h"

/* Empty for a runtime that is linked into the program, whose addresses cannot be told apart. */
extern struct code_range runtime_code __attribute__((visibility("hidden")));

void address_set_runtime(const void *runtime_function);

ALWAYS_INLINE bool address_is_users(const void *given)
{
    return given && !range_holds(runtime_code, given);
}

COLD const void *address_from_stack(struct recorder *self, const void *given);

/* The address in the user's code of the event that is being delivered; NULL if none is found. */
ALWAYS_INLINE const void *user_address(struct recorder *self, const void *given)
{
    return LIKELY(address_is_users(given)) ? given : address_from_stack(self, given);
}

#endif
