/* The options of the subcommands that write either text or JSON. */
#ifndef MPIPROF_CLI_OUTPUT_REQUEST_H
#define MPIPROF_CLI_OUTPUT_REQUEST_H

#include "cli/output.h"
#include "report/text/report.h"

struct output_request {
    const char *path; /* NULL for standard output */
    bool as_json;
    struct text_options options;
};

/* The end of a table for getopt_long(). */
// clang-format off
#define OUTPUT_OPTIONS                                                                             \
    {"all", no_argument, NULL, 'a'}, {"format", required_argument, NULL, 'f'},                     \
    {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}
// clang-format on

void output_print_options(const char *help_for_all);

/* For what getopt_long() has just returned. Complains of any other option. */
bool output_read_option(struct output_request *request, const char *subcommand, int letter,
                        char **argv);

/* Opens the output, and fits the text options to it. */
FILE *output_start(struct output_request *request);

#endif
