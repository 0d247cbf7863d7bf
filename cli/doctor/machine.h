/* Checks the installation, the kernel and the environment. */
#ifndef MPIPROF_CLI_DOCTOR_MACHINE_H
#define MPIPROF_CLI_DOCTOR_MACHINE_H

#include <stdbool.h>

/* An MPI family or an OpenMP runtime. */
struct runtime {
    const char *topic, *name;
    const char *marker; /* a symbol that its library defines, and those listed later do not */
    const char *plugin, *plugin_symbol;
    const char *remedy;
    bool is_in_plugin; /* the plug-in may have been built without it */
};

enum { RUNTIME_COUNT = 5 };
extern const struct runtime runtimes[RUNTIME_COUNT];

bool runtime_is_supported(const struct runtime *runtime);

void check_machine(void);

#endif
