/* The files that Python's code objects name. Async-signal-safe. */
#ifndef MPIPROF_SOURCES_PYTHON_FILES_H
#define MPIPROF_SOURCES_PYTHON_FILES_H

#include <limits.h>
#include <stdbool.h>

/* From the least to the most likely to tell the user something. */
enum python_file_kind {
    FILE_IMPORT = 1, /* the machinery of imports, and of the interpreter's start */
    FILE_STANDARD,
    FILE_MPI4PY,
    FILE_PACKAGE,
    FILE_GENERATED, /* as by exec(), for the user or for a package's wrappers */
    FILE_USERS,
};

enum python_file_kind python_file_kind_of(const char *name);

/* As the process starts to record: notes its folder, which a script may leave. */
void python_files_open(void);

/* Makes a file's name absolute, with no "." or "..". One that leads to no file, such as "<string>",
 * stays as it is. Changes errno. */
void python_file_resolve(char name[PATH_MAX]);

#endif
