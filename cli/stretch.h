/* The options --from and --to, and the analysis of the stretch that they choose. */
#ifndef MPIPROF_CLI_STRETCH_H
#define MPIPROF_CLI_STRETCH_H

#include "cli/input.h"

/* As typed; NULL if not given. */
struct stretch_options {
    const char *from, *to;
};

/* Empty if neither was given. Exits with a usage error for a bad time, or a stretch with none. */
struct span stretch_options_read(struct stretch_options options);

/* Narrows the analysis of a loaded input to the stretch. False once it has said why it cannot. */
bool input_narrow(struct input *input, struct selection selection, struct span wanted);

#endif
