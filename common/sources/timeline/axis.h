/* How a process's clock maps to the job's axis. */
#ifndef MPIPROF_SOURCES_TIMELINE_AXIS_H
#define MPIPROF_SOURCES_TIMELINE_AXIS_H

#include "common/sources/timeline/records.h"

/* `last_mark` gives the clock's rate, unless the axis was measured twice. The records may be
 * damaged. */
struct timeline_clock_row axis_of(const struct process_record *process,
                                  const struct timeline_record *timeline,
                                  struct clock_mark last_mark);

#endif
