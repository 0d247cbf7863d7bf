/* What the plug-in that reads the counters of --coverage offers. */
#ifndef MPIPROF_SOURCES_COVERAGE_PLUGIN_H
#define MPIPROF_SOURCES_COVERAGE_PLUGIN_H

#include "common/profile/profile.h"

#define COVERAGE_PLUGIN "coverage"
#define COVERAGE_SYMBOL "mpiprof_coverage_read"
#define COVERAGE_SOURCE "coverage"

/* Adds the counts so far, as rank 0's, their modules and a source row. The counters, and the files
 * that the program will add them to, are left as they are. */
typedef void coverage_read_function(struct profile *counts);

#endif
