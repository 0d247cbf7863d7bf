/* Adds to a job's report what the command did after it was written. */
#ifndef MPIPROF_CORE_OUTPUT_AMEND_H
#define MPIPROF_CORE_OUTPUT_AMEND_H

#include "common/base/run_log.h"

struct command_end {
    uint64_t started_boot_ns, ended_boot_ns;
    bool is_of_launcher; /* otherwise of one rank */
    bool (*read_rank)(int64_t rank, struct rank_end *end);
};

/* Does nothing if there is no report, or too little time has passed to be worth writing it again.
 * Files that anyone has touched since are left alone, as they are after any failure. */
void amend_report(const struct written_report *report, const struct command_end *command)
    CORE_SYMBOL(amend_report);

#endif
