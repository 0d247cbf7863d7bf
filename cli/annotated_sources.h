/* The source files that a user asks to see annotated. */
#ifndef MPIPROF_CLI_ANNOTATED_SOURCES_H
#define MPIPROF_CLI_ANNOTATED_SOURCES_H

#include "cli/input.h"
#include "report/annotate/annotation.h"

/* Annotates the sources named in a list that ends in NULL, or all if it is empty, and checks that
 * the output would replace none. Complains and returns an exit status. The annotation needs
 * releasing in any case. */
int annotated_sources_read(struct annotation *annotation, const struct input *input, char **sources,
                           const char *output_path);

#endif
