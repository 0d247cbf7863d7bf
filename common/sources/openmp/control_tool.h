/* The commands of omp_control_tool(). */
#ifndef MPIPROF_SOURCES_OPENMP_CONTROL_TOOL_H
#define MPIPROF_SOURCES_OPENMP_CONTROL_TOOL_H

#include "common/base/compiler.h"

/* Returns what omp_control_tool() is to return. */
int openmp_control_tool(uint64_t command) CORE_SYMBOL(openmp_control_tool);

#endif
