/* The file that was standard error when the profiler was loaded. The program may since have closed
 * descriptor 2, or put a file of its own there, which no message must reach. */
#ifndef MPIPROF_BASE_STANDARD_ERROR_H
#define MPIPROF_BASE_STANDARD_ERROR_H

#include "common/base/compiler.h"

/* Takes what descriptor 2 is now for that file. Loading the core does so. */
void standard_error_note(void) CORE_SYMBOL(standard_error_note);

/* For a core that was loaded when the program may already have replaced that file. The first
 * message then judges it by how it has been used. */
void standard_error_note_late_load(void);

/* A descriptor of that file, or -1 if none is left. Changes errno. */
int standard_error_descriptor(void) CORE_SYMBOL(standard_error_descriptor);

/* Keeps a duplicate, so that the summary is seen whatever becomes of descriptor 2. A duplicate
 * holds a pipe open, so this is only for a process whose end is awaited anyway. A forked child
 * closes it. Both change errno. */
void standard_error_keep(void);
void standard_error_keep_if_rank(void);

#endif
