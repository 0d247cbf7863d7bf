/* What the OpenMP plug-in offers the entries that the front libraries export. There is one copy of
 * it in a process, however many front libraries are loaded. */
#ifndef MPIPROF_OMPPROF_PLUGIN_H
#define MPIPROF_OMPPROF_PLUGIN_H

#define OPENMP_PLUGIN "openmp"
#define OPENMP_START_TOOL_SYMBOL "mpiprof_openmp_start_tool"

struct ompt_start_tool_result_t;

/* Answers a runtime's call of ompt_start_tool(). */
typedef struct ompt_start_tool_result_t *start_tool_function(void);

#endif
