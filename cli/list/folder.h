/* Reads a folder of profiles, and those within it. Anyone may have put anything there, and the
 * reader may be root. So only regular files are opened, and no link within the folder is followed.
 */
#ifndef MPIPROF_CLI_LIST_FOLDER_H
#define MPIPROF_CLI_LIST_FOLDER_H

#include "report/list/listing.h"

/* False if the listing's folder itself cannot be read, and errno says why. */
bool folder_list(struct listing *listing);

#endif
