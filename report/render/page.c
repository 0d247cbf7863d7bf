#include "report/render/page.h"

#include "common/base/shell_word.h"
#include "report/base/legible.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Asks about the user's locale without entering it. */
static bool locale_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool is_utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return is_utf8;
}

static bool colour_is_welcome(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

struct page page_open(FILE *stream, struct text_options options)
{
    return (struct page){.stream = stream,
                         .options = options,
                         .block_characters = options.for_terminal && locale_is_utf8(),
                         .colour = options.for_terminal && colour_is_welcome()};
}

bool stream_finish(FILE *stream, struct arena *arena)
{
    arena_release(arena);
    if (arena->out_of_memory)
        errno = ENOMEM;
    return !arena->out_of_memory && fflush(stream) == 0 && !ferror(stream);
}

bool page_close(struct page *page)
{
    return stream_finish(page->stream, &page->arena);
}

/* A line ends before a word, but not before a unit, which stays with its number. */
static bool can_break_at(const char *space)
{
    size_t next_length = strcspn(space + 1, " ,.)");
    bool before_unit = space[-1] >= '0' && space[-1] <= '9' && next_length > 0 &&
                       next_length <= 2 && space[next_length] == 's';
    return *space == ' ' && !before_unit;
}

static size_t first_line_length(const char *text, size_t width)
{
    if (strnlen(text, width + 1) <= width)
        return strlen(text);
    for (size_t length = width; length > 0; length--)
        if (can_break_at(text + length))
            return length;
    return width;
}

void page_paragraph(struct page *page, const char *lead, const char *format, ...)
{
    char raw[2048], text[sizeof raw];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    printable_copy(text, sizeof text, raw);

    int indent = (int)strlen(lead);
    for (const char *rest = text; *rest; lead = "") {
        size_t length = first_line_length(rest, (size_t)(PAGE_COLUMNS - indent));
        fprintf(page->stream, "%-*s%.*s\n", indent, lead, (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
}

size_t page_paragraph_lines(const char *lead, const char *text)
{
    size_t lines = 0;
    for (; *text; lines++) {
        text += first_line_length(text, PAGE_COLUMNS - strlen(lead));
        text += strspn(text, " ");
    }
    return lines;
}

void page_style(struct page *page, const char *rendition)
{
    if (page->colour)
        fprintf(page->stream, "\x1b[%sm", rendition);
}

void page_heading(struct page *page, const char *title)
{
    fputc('\n', page->stream);
    page_style(page, "1");
    fputs(title, page->stream);
    page_style(page, "0");
    fputc('\n', page->stream);
}

static void write_shell_word(FILE *stream, const char *word)
{
    char quoted[SHELL_WORD_BYTES];
    fputs(shell_word(word, quoted), stream);
}

static void start_command(struct page *page)
{
    const char *path = page->options.saved_as;
    fprintf(page->stream, "  mpiprof report %s", path && path[0] == '-' ? "./" : "");
    write_shell_word(page->stream, path ? path : "PROFILE");
    fputs(page->options.selected ? page->options.selected : "", page->stream);
}

void page_report_command(struct page *page, const char *options)
{
    start_command(page);
    fprintf(page->stream, "%s\n", options);
}

void page_command_for_all(struct page *page)
{
    start_command(page);
    if (page->options.tables) {
        fputs(" --table ", page->stream);
        write_shell_word(page->stream, page->options.tables);
    }
    fputs(" --all\n", page->stream);
}
