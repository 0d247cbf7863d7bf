/* The lines in which `mpiprof doctor` says what it found. */
#ifndef MPIPROF_CLI_DOCTOR_VERDICT_H
#define MPIPROF_CLI_DOCTOR_VERDICT_H

#include "common/base/compiler.h"

#include <stdbool.h>

enum verdict {
    VERDICT_OK,
    VERDICT_LIMIT, /* a job gets a report, but some figure or option is missing */
    VERDICT_FAULT, /* a job gets no report, or one without its MPI or OpenMP */
};

/* The text of a limit or a fault also gives the remedy. */
void verdict_print(enum verdict verdict, const char *topic, const char *format, ...) PRINTF_LIKE(3);

bool verdict_found_fault(void);

#endif
