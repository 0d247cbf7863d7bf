/* Options, help and usage errors, in one manner for all subcommands. */
#ifndef MPIPROF_CLI_USAGE_H
#define MPIPROF_CLI_USAGE_H

#include "common/base/settings.h"

enum { EXIT_USAGE = 2, MOST_OPTIONS = SETTING_COUNT };

/* An option's values between commas, to which it adds each time that it is given. */
struct usage_list {
    bool is_given;
    char text[1024];
};

/* Exactly one of `flag`, `text`, `list`, `number` and `setting` says where the option's value goes.
 */
struct usage_option {
    const char *name;
    const char *value_name; /* for the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    struct usage_list *list;
    int64_t *number;               /* a whole one, from 0 up */
    const struct setting *setting; /* its variable */
    char letter;                   /* of the short form, if there is one */
};

struct usage {
    const char *description; /* the help's start, up to the options */
    struct usage_option options[MOST_OPTIONS + 1];
    const char *examples;
};

/* The words that are not options. */
struct operands {
    char **words; /* ends in NULL */
    size_t count;
};

/* Names the subcommand, for the messages. */
void usage_set_command(const char *name);

/* Exits after --help or a bad option. Settings are for a command, whose own options are left. */
struct operands usage_read_options(const struct usage *usage, int argc, char **argv);

/* Prints the complaint and where to find help. Returns EXIT_USAGE. */
int usage_error(const char *format, ...) PRINTF_LIKE(1);

/* The exit status of a command whose only work was to print on standard output. */
int usage_finish_printing(void);

#endif
