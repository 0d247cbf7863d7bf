/* Adds one file to a listing: as a job if it is a saved profile, and otherwise with the reason. */
#ifndef MPIPROF_CLI_LIST_PROFILE_FILE_H
#define MPIPROF_CLI_LIST_PROFILE_FILE_H

#include "report/list/listing.h"

/* Any user can put a file in a site's folder. So one with no summary is analysed only if neither it
 * nor its rows are larger than this. */
enum { MOST_ANALYSED_BYTES = 256 << 20 };

/* The descriptor is of a regular file, and stays open. */
void profile_file_list(struct listing *listing, struct listed_file file, int descriptor);

#endif
