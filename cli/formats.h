/* The formats that `mpiprof report` writes. */
#ifndef MPIPROF_CLI_FORMATS_H
#define MPIPROF_CLI_FORMATS_H

#include "cli/output.h"
#include "cli/usage.h"
#include "report/annotate/annotation.h"

struct format {
    const char *name;
    const char *summary; /* for the help */
    /* False if the stream or memory failed, and errno says which. */
    bool (*write)(const struct analysis *analysis, struct text_options options, FILE *stream);
    /* Optional. The same, with source files. */
    bool (*write_annotated)(const struct annotation *annotation, struct text_options options,
                            FILE *stream);
    bool is_binary; /* so not for a terminal */
    /* Optional. Why the profile cannot be put in this format, as a clause; or NULL if it can. */
    const char *(*obstacle)(const struct analysis *analysis);
};

/* Exits with a usage error if there is none of that name. */
const struct format *format_of(const struct output *output);

struct usage_option format_option(struct output *output);

#endif
