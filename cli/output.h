/* Where a subcommand's result goes: a file or, for a NULL path, standard output. Each function
 * that fails has said why. */
#ifndef MPIPROF_CLI_OUTPUT_H
#define MPIPROF_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* False if the output is the file at `kept_path`, which `kept` names: "the profile". */
bool output_spares(const char *subcommand, const char *path, const char *kept_path,
                   const char *kept);

/* For plain text: warns if the file is named as if it held another format. */
void output_check_text_name(const char *path);

FILE *output_open(const char *path);

/* If the result was not `written`, errno says why. Returns the exit status. */
int output_close(FILE *stream, const char *path, bool written);

#endif
