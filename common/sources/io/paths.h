/* Works out the absolute paths of files. These make their own system calls, which no other tool
 * sees, and none that waits for a file system. All are async-signal-safe, and change errno. */
#ifndef MPIPROF_SOURCES_IO_PATHS_H
#define MPIPROF_SOURCES_IO_PATHS_H

#include "common/sources/io/names.h"

/* Whether it can be read to its end. A call with one that cannot must fail, and not crash. */
bool io_path_is_readable(const char *path);

/* Whether it is under /proc, /sys or /dev. What is opened by name in /dev/shm is a file. */
bool io_path_is_kernels(const char *path);

/* The kernel's name for an open file. False if it has none. */
bool io_path_of_descriptor(char absolute[IO_PATH_BYTES], int descriptor);

/* Leaves symbolic links as the program spelt them. A path that is too long becomes that of a folder
 * above it. False if `folder`, a descriptor or AT_FDCWD, is needed and has no name. */
bool io_path_make_absolute(char absolute[IO_PATH_BYTES], int folder, const char *path);

#endif
