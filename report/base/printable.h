/* Users' text (names, paths, command lines) made safe to show. */
#ifndef MPIPROF_REPORT_PRINTABLE_H
#define MPIPROF_REPORT_PRINTABLE_H

#include <stddef.h>

/* The most bytes that one byte can become. */
enum { PRINTABLE_GROWTH = 4 };

/* Copies text with each byte that is not printable ASCII spelled as \xNN. Cuts what does not fit.
 */
void printable_copy(char *buffer, size_t size, const char *text);

#endif
