#include "cli/output_request.h"

#include "cli/usage.h"
#include "common/base/text.h"

#include <string.h>
#include <unistd.h>

void output_print_options(const char *help_for_all)
{
    usage_print_option("--all", help_for_all);
    usage_print_option("--format text|json",
                       "text: to read, and the default. json: the same figures for scripts.");
    usage_print_option("-o, --output FILE", "Write to FILE, in place of standard output.");
}

static bool read_format(struct output_request *request, const char *subcommand)
{
    char name[16];
    text_copy_trimmed(name, sizeof name, optarg, strlen(optarg));
    request->as_json = strcasecmp(name, "json") == 0;
    if (request->as_json || strcasecmp(name, "text") == 0)
        return true;
    usage_error(subcommand, "\"%s\" is not a format (valid formats: text, json)", optarg);
    return false;
}

bool output_read_option(struct output_request *request, const char *subcommand, int letter,
                        char **argv)
{
    switch (letter) {
    case 'a':
        request->options.all_rows = true;
        return true;
    case 'o':
        request->path = optarg;
        return true;
    case 'f':
        return read_format(request, subcommand);
    default:
        usage_bad_option(subcommand, letter, argv);
        return false;
    }
}

FILE *output_start(struct output_request *request)
{
    FILE *stream = output_open(request->path);
    if (stream && !request->as_json)
        output_check_text_name(request->path);
    request->options.for_terminal = stream && isatty(fileno(stream));
    return stream;
}
