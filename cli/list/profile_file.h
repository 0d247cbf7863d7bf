/* Adds one file to a listing: as a job if it is a saved profile, and otherwise with the reason. */
#ifndef MPIPROF_CLI_LIST_PROFILE_FILE_H
#define MPIPROF_CLI_LIST_PROFILE_FILE_H

#include "report/list/listing.h"

/* The descriptor is of a regular file, and stays open. */
void profile_file_list(struct listing *listing, struct listed_file file, int descriptor);

#endif
