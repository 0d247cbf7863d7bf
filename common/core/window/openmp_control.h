/* The commands of omp_control_tool(). */
#ifndef MPIPROF_CORE_WINDOW_OPENMP_CONTROL_H
#define MPIPROF_CORE_WINDOW_OPENMP_CONTROL_H

#include "common/base/compiler.h"

/* Returns what omp_control_tool() is to return. */
int openmp_control(uint64_t command) CORE_SYMBOL(openmp_control);

#endif
