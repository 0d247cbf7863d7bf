/* Attaches the profiler to Kokkos and NVTX as they look for a tool, and leaves the environment as
 * it is. */
#ifndef MPIPROF_ENTRY_LABEL_HOOKS_H
#define MPIPROF_ENTRY_LABEL_HOOKS_H

#include <stdbool.h>

/* A call of getenv(). */
struct variable_request {
    const void *caller;
    char *value; /* the environment's, which may be replaced */
};

/* For loader_work_run(), each with the request for one variable. Every Kokkos asks for the older of
 * its two first. */
void label_hooks_answer_older_kokkos(void *argument);
void label_hooks_answer_kokkos(void *argument);
void label_hooks_answer_nvtx(void *argument);

/* For a dlsym() in a library. If that is for a hook of another tool, returns one of ours that also
 * calls the tool's. Otherwise NULL. */
void *label_hook_before_tool(void *library, const char *name);

#endif
