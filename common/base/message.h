/* The profiler's lines on standard error. A message names the cause, the effect and the remedy. */
#ifndef MPIPROF_BASE_MESSAGE_H
#define MPIPROF_BASE_MESSAGE_H

#include "common/base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* Prints "mpiprof: ", the text and a line end. Control characters become '?'. Keeps errno. */
void message_print(const char *format, ...) CORE_SYMBOL(message_print) PRINTF_LIKE(1);

/* The same, for something that every rank would say: only the job's first process prints. */
void message_for_job(const char *format, ...) CORE_SYMBOL(message_for_job) PRINTF_LIKE(1);

/* Writes text as it is, past the program's stdio buffers. */
void message_write(const char *text, size_t length) CORE_SYMBOL(message_write);

/* While this is on, those three print nothing. */
void message_silence(bool is_on);
bool message_is_silenced(void);

#endif
