/* Gives each path that the process uses a number, and keeps the path in the state. Their count is
 * bounded: past that, a file gets the number of a folder above it. */
#ifndef MPIPROF_SOURCES_IO_NAMES_H
#define MPIPROF_SOURCES_IO_NAMES_H

#include "common/sources/io/rows.h"

/* Holds any path that can be kept, and its terminator. */
enum { IO_PATH_BYTES = sizeof((struct io_names_record *)0)->text };

/* The path is absolute. Some numbers are saved for files that are to be written, so that an
 * interpreter's modules cannot crowd out the job's output. Async-signal-safe; keeps errno. */
uint32_t io_name_number(const char *path, bool will_write);

/* As the process starts to record. */
void io_names_forget(void);

#endif
