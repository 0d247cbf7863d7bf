/* The profiles and sources that a subcommand was given. Each function that fails has said why. */
#ifndef MPIPROF_CLI_INPUT_H
#define MPIPROF_CLI_INPUT_H

#include "cli/usage.h"
#include "report/analysis/analysis.h"
#include "report/annotate/sources.h"

#include <limits.h>

#define WHOLE_JOB ((struct selection){.rank = UNKNOWN, .thread = UNKNOWN})

#define CODE_LIST_OPTION(id)                                                                       \
    {                                                                                              \
        setting_table[id].option, setting_table[id].values, setting_table[id].help,                \
            .setting = &setting_table[id]                                                          \
    }

/* input_load() follows these, or their variables. */
#define OWN_CODE_OPTIONS CODE_LIST_OPTION(SETTING_OWN_CODE), CODE_LIST_OPTION(SETTING_LIBRARY_CODE)

/* The job in one stretch of its run, and the selection from that. */
struct stretch_input {
    struct profile profile, part;
    struct analysis of_whole, of_part;
};

struct input {
    char path[PATH_MAX];
    struct profile profile;
    const struct analysis *analysis; /* of the selection, after input_load() */
    char selected[128];              /* the selection as options: " --rank 3" */

    struct profile part;
    struct analysis of_whole, of_part;
    struct stretch_input stretch, stretch_places; /* see cli/stretch.h */
};

/* `given` is the profile's path, or else see unfinished.h. The input needs closing even after a
 * failure. */
bool input_open(struct input *input, const char *given);

/* Opens the profile, checks that the output would not replace it, and analyses the selection.
 * Returns an exit status. The input needs closing in any case. */
int input_load(struct input *input, const char *given, struct selection selection,
               const char *output_path);

/* Adds exact waits and the critical path to the analysis, if the profile has a trace. A trace that
 * cannot be read is no failure, and the tables then say why. */
bool input_read_trace(struct input *input, struct selection selection);

void input_close(struct input *input);

/* The same for whole jobs that are to be compared, which keep only the states that all measured.
 * The inputs need closing only after success. */
int inputs_load(struct input *inputs, struct operands given, const char *output_path);

void inputs_close(struct input *inputs, size_t count);

/* Annotates the sources named in a list that ends in NULL, or all if it is empty, and checks that
 * the output would replace none. Returns an exit status. The annotation needs
 * releasing in any case. */
int annotated_sources_read(struct annotation *annotation, const struct input *input, char **sources,
                           const char *output_path);

#endif
