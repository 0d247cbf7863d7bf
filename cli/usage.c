#include "cli/usage.h"

#include "cli/commands.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "report/render/page.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

int usage_error(const char *subcommand, const char *format, ...)
{
    char complaint[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    message_print("%s. See `mpiprof %s%s--help`.", complaint, subcommand, *subcommand ? " " : "");
    return EXIT_USAGE;
}

int usage_bad_option(const char *subcommand, int result, char **argv)
{
    const char *word = argv[optind - 1];
    if (result == ':')
        return usage_error(subcommand, "%s needs a value", word);
    /* Within a cluster such as -np, optind has not moved on yet. */
    if (optopt > ' ' && optopt <= '~' && !(text_starts_with(word, "--") && strchr(word, '=')))
        return usage_error(subcommand, "-%c is not an option of `mpiprof %s`", optopt, subcommand);
    return usage_error(subcommand, "%s is not an option of `mpiprof %s`", word, subcommand);
}

bool usage_read_number(const char *subcommand, const char *option, const char *text,
                       int64_t *number)
{
    char trimmed[64], *end;
    text_copy_trimmed(trimmed, sizeof trimmed, text, strlen(text));
    errno = 0;
    *number = strtoll(trimmed, &end, 10);
    if (end != trimmed && !*end && errno == 0 && *number >= 0)
        return true;
    usage_error(subcommand, "%s takes one number, from 0 up, not \"%s\"", option, text);
    return false;
}

void usage_print_option(const char *spelling, const char *help)
{
    printf("  %s\n", spelling);
    page_paragraph(&(struct page){.stream = stdout}, "      ", "%s", help);
}

int usage_finish_printing(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    message_print("cannot write to standard output (%s).", strerror(errno));
    return EXIT_FAILURE;
}
