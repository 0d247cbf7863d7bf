/* Where a subcommand's result goes, and in which form. Each function that fails has said why. */
#ifndef MPIPROF_CLI_OUTPUT_H
#define MPIPROF_CLI_OUTPUT_H

#include "report/text/report.h"

struct output {
    const char *path;   /* NULL for standard output */
    const char *format; /* as typed; NULL for the default, which is text */
    struct text_options options;
};

/* Entries of a `struct usage`. The first is for the subcommands that write only text or JSON. */
// clang-format off
#define TEXT_OR_JSON_OPTION(output)                                                                \
    {"format", "text|json", "text: to read, and the default. json: the same figures for scripts.", \
     .text = &(output).format}
#define OUTPUT_OPTION(output)                                                                      \
    {"output", "FILE", "Write to FILE, in place of standard output.", .text = &(output).path,      \
     .letter = 'o'}
// clang-format on

bool output_has_format(const struct output *output, const char *name);

/* Exits with a usage error if the format is neither. */
void output_require_text_or_json(const struct output *output);

/* False if `path` is the file at `kept_path`, which `kept` describes: "the profile". */
bool output_is_not(const char *path, const char *kept_path, const char *kept);

/* Also fits the text options to the stream. */
FILE *output_open(struct output *output);

/* If the result was not `written`, errno says why. Returns the exit status. */
int output_close(const struct output *output, FILE *stream, bool written);

#endif
