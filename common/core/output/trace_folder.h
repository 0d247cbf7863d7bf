/* The folder STEM.trace, which goes with the report at STEM and is replaced only with it. */
#ifndef MPIPROF_CORE_OUTPUT_TRACE_FOLDER_H
#define MPIPROF_CORE_OUTPUT_TRACE_FOLDER_H

#include "common/profile/trace_names.h"

#include <stdbool.h>

/* Why a new report's trace cannot go there, as in struct obstacle; or NULL. */
const char *trace_folder_obstacle(const char *stem, bool has_profile);

/* Makes it, or empties it, for those who may read the new profile. */
void trace_folder_prepare(const char *stem);

#endif
