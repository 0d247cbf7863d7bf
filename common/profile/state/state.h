/* Turns a process's state into a profile. */
#ifndef MPIPROF_PROFILE_STATE_H
#define MPIPROF_PROFILE_STATE_H

#include "common/profile/profile.h"
#include "common/profile/records.h"

/* Whether its kind is known, and its records have that kind's size and fit. */
bool state_block_is_sound(const struct block *block);

/* Adds the rows of one process, not normalized. `blocks` lists its blocks in order. Returns
 * false, having added nothing, if they do not begin with a process record. The blocks are
 * trusted: any from outside this process come through state_image.h. */
bool profile_add_state(struct profile *profile, const struct block *const *blocks, size_t count)
    CORE_SYMBOL(profile_add_state);

#endif
