/* Finds the columns that make a place, for code that serves every kind of row. */
#ifndef MPIPROF_REPORT_COLUMNS_H
#define MPIPROF_REPORT_COLUMNS_H

#include "common/profile/schema.h"

/* For a column called "module" or "X_module", the "offset" or "X_offset" that makes a place with
 * it. NULL for any other column. */
const struct column *column_offset_for(const struct schema *schema, const struct column *module);

#endif
