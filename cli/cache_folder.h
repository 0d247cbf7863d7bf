/* The user's folder for mpiprof's links, which a cluster's hosts usually share. */
#ifndef MPIPROF_CLI_CACHE_FOLDER_H
#define MPIPROF_CLI_CACHE_FOLDER_H

#include <limits.h>
#include <stdbool.h>

/* $XDG_CACHE_HOME/mpiprof, or ~/.cache/mpiprof. False if the environment names neither. */
bool cache_folder_find(char path[PATH_MAX]);

/* Makes the folder that was found. */
bool cache_folder_make(const char *path);

#endif
