/* The parts of a Trace Event file. */
#ifndef MPIPROF_REPORT_EXPORT_CHROME_PARTS_H
#define MPIPROF_REPORT_EXPORT_CHROME_PARTS_H

#include "report/export/chrome/stream.h"

/* Of the current process. The bins are the timeline's total, or one rank's. */
void chrome_write_counters(struct chrome_stream *stream, const struct timeline_bin *bins);

/* The slices, samples and arrows of the run's trace. Fails as chrome_write() does. */
bool chrome_write_slices(struct chrome_stream *stream);

#endif
