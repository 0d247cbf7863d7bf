/* What the charges and the explanation of file I/O share. */
#ifndef MPIPROF_REPORT_FINDINGS_FILE_IO_H
#define MPIPROF_REPORT_FINDINGS_FILE_IO_H

#include "report/findings/diagnosis.h"

/* A thread's time in file I/O and in the work for it, less that with no core. */
lost_time thread_io_ns;

/* Whether a charge is for waiting that file I/O causes. */
bool charge_is_wait_for_io(const struct charge *charge);

#endif
