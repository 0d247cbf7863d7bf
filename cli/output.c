#include "cli/output.h"

#include "cli/usage.h"
#include "common/base/message.h"
#include "report/base/same_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool output_spares(const char *subcommand, const char *path, const char *kept_path,
                   const char *kept)
{
    if (!path || !are_one_file(path, kept_path))
        return true;
    usage_error(subcommand, "writing to %s would destroy %s; give -o another file", path, kept);
    return false;
}

void output_check_text_name(const char *path)
{
    static const char *const endings[] = {".html", ".json", ".csv", ".folded", ".gz"};
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t index = 0; ending && index < COUNT_OF(endings); index++)
        if (strcasecmp(ending, endings[index]) == 0)
            message_print("%s gets plain text, whatever its name. For another format, give "
                          "--format.",
                          path);
}

static void complain(const char *path, int cause)
{
    message_print("cannot write the report to %s (%s).", path ? path : "standard output",
                  strerror(cause));
}

FILE *output_open(const char *path)
{
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream)
        complain(path, errno);
    return stream;
}

int output_close(FILE *stream, const char *path, bool written)
{
    int cause = errno;
    bool closed = fclose(stream) == 0;
    if (written && closed)
        return EXIT_SUCCESS;
    complain(path, closed ? cause : errno);
    return EXIT_FAILURE;
}
