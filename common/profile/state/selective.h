/* What stopping, starting and resetting the profile do to a process's state.
 *
 * The profiler's clock stands still while it is stopped, so no time needs any care. Every tick in a
 * state is of that clock, but for those of the process's marks and its seen_ticks, which are real.
 */
#ifndef MPIPROF_PROFILE_SELECTIVE_H
#define MPIPROF_PROFILE_SELECTIVE_H

#include "common/profile/records.h"

#define END_DUMP "dump"

/* What process_record.request asks of the process, which then sets it back. */
enum control_request {
    REQUEST_NONE,
    REQUEST_STOP,
    REQUEST_START,
    REQUEST_RESET,
    REQUEST_DUMP, /* only to get ready for one, and to give it a number */
    REQUEST_LOOK, /* the process's own, when its schedule has changed */
};

/* The profiler's clock at a real time that is not before its last start. */
static inline uint64_t profiled_ticks_at(const struct process_record *process, uint64_t real_ticks)
{
    uint64_t ticks = excess_u64(real_ticks, process->halts.lost_ticks);
    return process->halts.halted_at_ticks ? min_u64(ticks, process->halts.halted_at_ticks) : ticks;
}

#endif
