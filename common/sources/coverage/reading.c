#include "common/sources/coverage/reading.h"

#include "common/base/plugin.h"
#include "common/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool reading_fail(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reading->problem[0])
        vsnprintf(reading->problem, sizeof reading->problem, format, arguments);
    va_end(arguments);
    return false;
}

char **environment_with(char *assignment, const char *dropped)
{
    char **inherited = *program_symbols.environment;
    size_t count = 0, kept = 0;
    while (inherited && inherited[count])
        count++;
    char **copy = calloc(count + 2, sizeof *copy);
    if (!copy)
        return NULL;
    copy[kept++] = assignment;
    for (size_t index = 0; index < count; index++)
        if (!text_starts_with(inherited[index], dropped))
            copy[kept++] = inherited[index];
    return copy;
}
