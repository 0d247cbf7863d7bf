#include "common/base/message.h"

#include "common/base/launcher.h"
#include "common/base/surroundings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void message_write(const char *text, size_t length)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    while (length > 0) {
        ssize_t written = write(STDERR_FILENO, text, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            break;
        text += written;
        length -= (size_t)written;
    }
    surroundings_restore(&saved);
}

/* One write, so that lines from several ranks do not mix. */
__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[2048] = "mpiprof: ";
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length] = '\n';
    message_write(line, length + 1);
}

void message_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void message_for_job(const char *format, ...)
{
    if (!launcher_is_first_process())
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}
