/* Users' text for readers that take UTF-8, such as source lines and the names in exports. */
#ifndef MPIPROF_REPORT_LEGIBLE_H
#define MPIPROF_REPORT_LEGIBLE_H

#include <stdio.h>

/* Writes printable UTF-8 as it is. Any other byte, and each ASCII character in `reserved`, is
 * spelled \xNN. */
void legible_write(FILE *stream, const char *text, const char *reserved);

/* The same with nothing reserved, for a start of the text that ends before an ASCII character. */
void legible_write_start(FILE *stream, const char *text, size_t length);

/* The same with nothing reserved, and with tabs as spaces. */
void legible_write_source(FILE *stream, const char *line);

#endif
