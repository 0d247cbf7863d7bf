/* Help and usage errors, in one manner for all subcommands. */
#ifndef MPIPROF_CLI_USAGE_H
#define MPIPROF_CLI_USAGE_H

#include "common/base/compiler.h"

#include <stdbool.h>

/* Prints the complaint and where to find help. Returns EXIT_USAGE. */
int usage_error(const char *subcommand, const char *format, ...) PRINTF_LIKE(2);

/* For the '?' or ':' that getopt_long() has just returned. */
int usage_bad_option(const char *subcommand, int result, char **argv);

/* Complains unless the text is a whole number from 0 up. */
bool usage_read_number(const char *subcommand, const char *option, const char *text,
                       int64_t *number);

/* Prints an option's spelling, with its help wrapped below it. */
void usage_print_option(const char *spelling, const char *help);

/* The exit status of a command whose only work was to print on standard output. */
int usage_finish_printing(void);

#endif
