/* The folder that holds the state files of a user's processes on this host. */
#ifndef MPIPROF_BASE_STATE_FOLDER_H
#define MPIPROF_BASE_STATE_FOLDER_H

#include "common/base/compiler.h"

#include <limits.h>
#include <stdbool.h>

#define STATE_FILE_ENDING ".state"

/* Puts in `folder` the one that was asked for, or for "" the user's default one. Returns false,
 * with errno set, if it cannot be made, or is the default one and others could write to it. */
bool state_folder_make(const char *asked, char folder[PATH_MAX]) CORE_SYMBOL(state_folder_make);

/* The same, but it makes nothing: a default folder that does not exist gives ENOENT. */
bool state_folder_find(const char *asked, char folder[PATH_MAX]) CORE_SYMBOL(state_folder_find);

#endif
