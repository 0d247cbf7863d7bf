/* Corrects the code addresses that an OMPT runtime gives. They may be null, or lie in the runtime:
 * for a taskloop, after a tail call, and now and then for no reason of the program's. */
#ifndef MPIPROF_OMPPROF_OMPT_ADDRESS_H
#define MPIPROF_OMPPROF_OMPT_ADDRESS_H

#include "libompprof/code/range.h"
#include "libompprof/model/recorder.h"

/* Empty for a runtime that is linked into the program, whose addresses cannot be told apart. */
extern struct code_range runtime_code __attribute__((visibility("hidden")));

void address_set_runtime(const void *runtime_function);

/* Returns whether LLVM's offload library is loaded. Its code then counts as the runtime's. */
bool address_find_offload_library(void);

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

/* The same, for an event that the offload library may have caused. */
const void *user_address_of_offload(struct recorder *self, const void *given);

/* The same, for the creation of a target task. */
const void *user_address_of_target_task(struct recorder *self, const void *given);

/* Whether the runtime itself started the calling thread, and has called no code of the program's.
 */
bool address_thread_is_runtimes(void);

#endif
