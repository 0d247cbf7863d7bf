/* A saved profile that a subcommand was given. Each function that fails has said why. */
#ifndef MPIPROF_CLI_INPUT_H
#define MPIPROF_CLI_INPUT_H

#include "report/analysis/analysis.h"

#include <limits.h>

#define WHOLE_JOB ((struct selection){UNKNOWN, UNKNOWN})

struct input {
    char path[PATH_MAX];
    struct profile profile;
    const struct analysis *analysis; /* of the selection, after input_analyse() */
    char selected[64];               /* the selection as options: " --rank 3" */

    struct profile part;
    struct analysis of_whole, of_part;
};

/* `given` is the profile's path or its prefix. The input needs closing even after a failure. */
bool input_open(struct input *input, const char *given);

bool input_analyse(struct input *input, struct selection selection);

void input_close(struct input *input);

/* Opens and analyses whole jobs, none of which may be the subcommand's output. Returns an exit
 * status, and the inputs need closing only after success. */
int inputs_load(struct input *inputs, char **given, size_t count, const char *subcommand,
                const char *output_path);

void inputs_close(struct input *inputs, size_t count);

#endif
