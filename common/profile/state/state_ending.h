/* Does to a copy of a state what its process would have done at the end of the run. */
#ifndef MPIPROF_PROFILE_STATE_ENDING_H
#define MPIPROF_PROFILE_STATE_ENDING_H

#include "common/profile/state/state_image.h"

/* Closes each ledger at `end_ticks`, charges the calls in progress to their sites, and fills in
 * each thread's last call. What cannot be closed gets a source row in `notes`. */
void state_end_run(struct state_image *image, uint64_t real_end_ticks, struct profile *notes);

#endif
