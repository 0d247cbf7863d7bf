/* A file in the state folder, which stands for as long as nothing under the command of an
 * `mpiprof run` has started profiling. Only then is the command itself reported. */
#ifndef MPIPROF_BASE_RUN_MARKER_H
#define MPIPROF_BASE_RUN_MARKER_H

#include "common/base/compiler.h"

#include <limits.h>
#include <stdbool.h>

#define RUN_MARKER_ENDING ".run"

/* Its name starts with the command's process id. False if the path is too long. */
bool run_marker_path(const char *folder, int64_t pid, uint64_t run_started_unix_ns,
                     char path[PATH_MAX]) CORE_SYMBOL(run_marker_path);

/* Makes this process the command, in the environment and with a marker. Needs the settings. */
void run_marker_place(void) CORE_SYMBOL(run_marker_place);

/* Removes this run's marker, if the command had that process id. Needs the settings. */
void run_marker_remove(int64_t pid) CORE_SYMBOL(run_marker_remove);

/* A command may be a script if it is a known shell or wrapper, or has started a program that it may
 * have been told to. That is kept in the marker's mode, which takes one system call and no room on
 * the disk. */
void run_marker_set_may_be_script(const char *path, bool may_be_script);
bool run_marker_may_be_script(const char *path);

/* Tells the user why a script has no report. */
void run_marker_explain_script(void) CORE_SYMBOL(run_marker_explain_script);

#endif
