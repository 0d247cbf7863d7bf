/* What `mpiprof doctor` looks at, and how it says what it found. */
#ifndef MPIPROF_CLI_DOCTOR_CHECKS_H
#define MPIPROF_CLI_DOCTOR_CHECKS_H

#include "common/base/compiler.h"

#include <stdbool.h>

enum verdict {
    VERDICT_OK,
    VERDICT_LIMIT, /* a job gets a report, but some figure or option is missing */
    VERDICT_FAULT, /* a job gets no report, or one without its MPI or OpenMP */
};

/* Any verdict but the first says how to mend it. */
void diagnose(enum verdict verdict, const char *topic, const char *format, ...) PRINTF_LIKE(3);

/* An MPI family or an OpenMP runtime. */
struct runtime {
    const char *topic, *name;
    const char *marker; /* a symbol that its library defines, and those listed later do not */
    const char *plugin, *plugin_symbol;
    const char *remedy;
    bool is_in_plugin; /* the plug-in may have been built without it */
};

enum { RUNTIME_COUNT = 4 };
extern const struct runtime runtimes[RUNTIME_COUNT];

bool runtime_is_supported(const struct runtime *runtime);

void check_machine(void);
void check_program(const char *program);

#endif
