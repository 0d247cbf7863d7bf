/* Users' text (names, paths, command lines, source lines) made safe to show, in ASCII or UTF-8. */
#ifndef MPIPROF_REPORT_BASE_LEGIBLE_H
#define MPIPROF_REPORT_BASE_LEGIBLE_H

#include <stddef.h>
#include <stdio.h>

/* The most bytes that one byte can become. */
enum { PRINTABLE_GROWTH = 4 };

/* Copies text with each byte that is not printable ASCII spelled as \xNN. Cuts what does not fit.
 */
void printable_copy(char *buffer, size_t size, const char *text);

/* Writes printable UTF-8 as it is. Any other byte, and each ASCII character in `reserved`, is
 * spelled \xNN. */
void legible_write(FILE *stream, const char *text, const char *reserved);

/* The same with nothing reserved, for a start of the text that ends before an ASCII character. */
void legible_write_start(FILE *stream, const char *text, size_t length);

/* The same with nothing reserved, and with tabs as spaces. */
void legible_write_source(FILE *stream, const char *line);

#endif
