#include "cli/output.h"

#include "cli/usage.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "report/base/same_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool output_has_format(const struct output *output, const char *name)
{
    const char *typed = output->format ? output->format : "text";
    char trimmed[64];
    text_copy_trimmed(trimmed, sizeof trimmed, typed, strlen(typed));
    return strcasecmp(trimmed, name) == 0;
}

void output_require_text_or_json(const struct output *output)
{
    if (!output_has_format(output, "text") && !output_has_format(output, "json"))
        exit(usage_error("\"%s\" is not a format (valid formats: text, json)", output->format));
}

bool output_is_not(const char *path, const char *kept_path, const char *kept)
{
    if (!path || !are_one_file(path, kept_path))
        return true;
    usage_error("writing to %s would destroy %s; give -o another file", path, kept);
    return false;
}

static void warn_if_misnamed(const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (ending &&
        text_find_word(".html .json .csv .folded .gz", " ", ending, strlen(ending), strncasecmp))
        message_print("%s gets plain text, whatever its name. For another format, give --format.",
                      path);
}

static void complain(const char *path, int cause)
{
    message_print("cannot write the report to %s (%s).", path ? path : "standard output",
                  strerror(cause));
}

FILE *output_open(struct output *output)
{
    FILE *stream = output->path ? fopen(output->path, "we") : stdout;
    if (!stream)
        complain(output->path, errno);
    else if (output_has_format(output, "text"))
        warn_if_misnamed(output->path);
    output->options.for_terminal = stream && isatty(fileno(stream));
    return stream;
}

int output_close(const struct output *output, FILE *stream, bool written)
{
    int cause = errno;
    bool closed = fclose(stream) == 0;
    if (written && closed)
        return EXIT_SUCCESS;
    complain(output->path, closed ? cause : errno);
    return EXIT_FAILURE;
}
