#include "common/base/message.h"

#include "common/base/launcher.h"
#include "common/base/standard_error.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_silenced;

void message_silence(bool is_on)
{
    is_silenced = is_on;
}

bool message_is_silenced(void)
{
    return is_silenced;
}

void message_write(const char *text, size_t length)
{
    if (is_silenced)
        return;
    struct surroundings saved;
    surroundings_hold(&saved);
    int descriptor = standard_error_descriptor();
    while (descriptor >= 0 && length > 0) {
        ssize_t written = write(descriptor, text, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            break;
        text += written;
        length -= (size_t)written;
    }
    surroundings_restore(&saved);
}

/* Of the UTF-8 character that the text starts with; 0 if it is none, or would command a terminal or
 * reorder the line. A locale could tell, but loading one is not safe everywhere in a job. */
static size_t harmless_bytes(const unsigned char *text)
{
    static const uint32_t least_of_length[] = {[2] = 0xa0, 0x800, 0x10000};
    if (*text < 0xc0 || *text > 0xf4)
        return *text >= ' ' && *text <= '~';
    size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t character = *text & (0x7f >> length);
    for (size_t index = 1; index < length; index++) {
        if ((text[index] & 0xc0) != 0x80)
            return 0;
        character = character << 6 | (text[index] & 0x3f);
    }
    return character < least_of_length[length] || sets_direction(character) ? 0 : length;
}

/* One write, so that lines from several ranks do not mix. */
__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[2048] = "mpiprof: ";
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    while (line[length]) {
        size_t bytes = harmless_bytes((unsigned char *)line + length);
        if (!bytes)
            line[length++] = '?';
        length += bytes;
    }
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
