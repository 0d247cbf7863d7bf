/* Reads what version 1 of the saved profile kept in another way. It had a column for each thread
 * state, and tables of their own for what named regions did. */
#ifndef MPIPROF_REPORT_SAVED_VERSION1_H
#define MPIPROF_REPORT_SAVED_VERSION1_H

#include "common/profile/profile.h"

enum { OLD_TABLE_COUNT = 5 };

/* The columns that later versions lack, with their keys. Two of the tables still exist. */
extern const struct schema old_schemas[OLD_TABLE_COUNT];

/* Adds the rows of those tables to a profile that holds the rest of the file. Changes `old`. */
void version1_upgrade(struct profile *profile, struct row_set old[OLD_TABLE_COUNT]);

#endif
