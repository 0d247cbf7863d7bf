#include "report/base/legible.h"

#include "common/base/text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

void printable_copy(char *buffer, size_t size, const char *text)
{
    size_t used = 0;
    for (; *text; text++) {
        bool plain = *text >= ' ' && *text <= '~';
        if (used + (plain ? 1 : PRINTABLE_GROWTH) >= size)
            break;
        if (plain)
            buffer[used++] = *text;
        else
            used += (size_t)snprintf(buffer + used, size - used, "\\x%02x", (unsigned char)*text);
    }
    buffer[used] = '\0';
}

enum { TAB_COLUMNS = 8 };

/* Of the character that the text starts with; 0 if it is not printable. */
static size_t printable_bytes(const char *text)
{
    static locale_t utf8;
    if ((unsigned char)*text < 0x80)
        return *text >= ' ' && *text <= '~';
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t saved = uselocale(utf8);
    wchar_t character = 0;
    size_t most = strnlen(text, 4), bytes = mbrtowc(&character, text, most, &(mbstate_t){0});
    bool printable = bytes <= most && iswprint((wint_t)character) && !sets_direction(character);
    uselocale(saved);
    return printable ? bytes : 0;
}

/* Moves past one character. Returns how many it wrote for it. */
static int write_next(FILE *stream, const char **text, const char *reserved)
{
    size_t bytes = strchr(reserved, **text) ? 0 : printable_bytes(*text);
    if (!bytes)
        return fprintf(stream, "\\x%02x", (unsigned char)*(*text)++);
    fwrite(*text, 1, bytes, stream);
    *text += bytes;
    return 1;
}

void legible_write(FILE *stream, const char *text, const char *reserved)
{
    while (*text)
        write_next(stream, &text, reserved);
}

void legible_write_start(FILE *stream, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;)
        write_next(stream, &text, "");
}

void legible_write_source(FILE *stream, const char *line)
{
    for (int column = 0; *line;)
        if (*line == '\t') {
            column += fprintf(stream, "%*s", TAB_COLUMNS - column % TAB_COLUMNS, "");
            line++;
        } else {
            column += write_next(stream, &line, "");
        }
}
