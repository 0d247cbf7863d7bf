#include "report/symbols/fortran_source.h"

#include "common/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { FIXED_MARK_COLUMN = 5, FIXED_WIDTH = 72 };

struct parser {
    struct fortran_source source;
    size_t capacity;
    char *start, *next; /* of the text of the open statement */
    int first_line, last_line, line;
    char quote;     /* that opened the string being read */
    bool continued; /* in free form: the last line ended in "&" */
};

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\f' || letter == '\0';
}

static const char *skip_blanks(const char *text, const char *end)
{
    while (text < end && is_blank(*text))
        text++;
    return text;
}

static void close_statement(struct parser *parser)
{
    parser->quote = '\0';
    if (parser->next == parser->start)
        return;
    *parser->next++ = '\0';
    size_t label = strspn(parser->start, "0123456789");
    const char *text = parser->start + label;
    size_t name = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (text[name] == ':' && text[name + 1] != ':')
        text += name + 1;
    if (parser->source.count < parser->capacity)
        parser->source.statements[parser->source.count] =
            (struct statement){text, parser->first_line, parser->last_line, label > 0};
    parser->source.count++;
    parser->start = parser->next;
}

static void put(struct parser *parser, char letter)
{
    if (is_blank(letter))
        return;
    if (parser->next == parser->start)
        parser->first_line = parser->line;
    parser->last_line = parser->line;
    /* Not tolower(), which follows the job's locale. */
    *parser->next++ = (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool is_include(const struct parser *parser)
{
    size_t length = strlen("include");
    return (size_t)(parser->next - parser->start) > length &&
           memcmp(parser->start, "include", length) == 0 && parser->start[length] == parser->quote;
}

static void read_code(struct parser *parser, const char *text, const char *end)
{
    parser->continued = false;
    for (; text < end && (parser->quote || *text != '!'); text++) {
        if (*text == '&') {
            parser->continued = !parser->quote || skip_blanks(text + 1, end) == end;
        } else if (parser->quote) {
            if (*text == parser->quote || is_include(parser))
                put(parser, *text);
            if (*text == parser->quote)
                parser->quote = '\0';
        } else if (*text == ';') {
            close_statement(parser);
        } else {
            put(parser, *text);
            if (*text == '"' || *text == '\'')
                parser->quote = *text;
        }
    }
}

static void read_directive(struct parser *parser, const char *text, const char *end)
{
    if (parser->continued)
        return;
    close_statement(parser);
    for (; text < end; text++)
        put(parser, *text);
    close_statement(parser);
}

static void read_free_line(struct parser *parser, const char *text, const char *end)
{
    text = skip_blanks(text, end);
    if (text == end || *text == '!')
        return;
    if (!parser->continued)
        close_statement(parser);
    read_code(parser, text + (*text == '&'), end);
}

/* `indent` columns come before the text. */
static void read_fixed_line(struct parser *parser, const char *text, const char *end, int indent)
{
    const char *first = skip_blanks(text, end), *mark = text + FIXED_MARK_COLUMN - indent;
    if (first == end || (*first == '!' && first != mark) || (!indent && strchr("cCdD*", *text)))
        return;
    const char *tab = memchr(text, '\t', min_u64(end - text, mark + 1 - text));
    bool continues = tab ? tab + 1 < end && tab[1] >= '1' && tab[1] <= '9'
                         : mark < end && !is_blank(*mark) && *mark != '0';
    const char *code = tab ? tab + 1 + continues : mark + 1;
    if (!continues) {
        close_statement(parser);
        read_code(parser, text, text + min_u64(end - text, (tab ? tab : mark) - text));
    }
    if (code < end)
        read_code(parser, code, end);
    parser->continued = false;
}

static void read_line(struct parser *parser, const char *text, const char *end, int fixed_width)
{
    static const char directive[] = "!$omp";
    const char *first = skip_blanks(text, end);
    bool has_sentinel = end - first > 2 && first[1] == '$' &&
                        (*first == '!' || (fixed_width && first == text && strchr("cC*", *first)));
    bool is_conditional = has_sentinel && is_blank(first[2]);
    if (text < end && *text == '#')
        read_directive(parser, text, end);
    else if (has_sentinel && end - first >= 5 && strncasecmp(first + 2, "omp", 3) == 0)
        read_directive(parser, directive, directive + strlen(directive));
    else if (!fixed_width)
        read_free_line(parser, is_conditional ? first + 2 : text, end);
    else if (is_conditional && first == text)
        read_fixed_line(parser, text + 2, text + min_u64(end - text, fixed_width), 2);
    else
        read_fixed_line(parser, text, text + min_u64(end - text, fixed_width), 0);
}

static struct fortran_source parse(const char *text, size_t bytes, int fixed_width,
                                   struct arena *arena)
{
    struct parser parser = {.capacity = 1};
    for (size_t index = 0; index < bytes && parser.capacity < STATEMENT_LIMIT; index++)
        parser.capacity += text[index] == '\n' || text[index] == ';';
    parser.source.statements = arena_array(arena, parser.capacity, sizeof(struct statement));
    /* Each terminator but the last takes the place of a separator. */
    parser.start = parser.next = arena_array(arena, bytes + 1, 1);
    if (!parser.source.statements || !parser.start)
        return (struct fortran_source){0};
    for (size_t offset = 0; offset < bytes;) {
        const char *newline = memchr(text + offset, '\n', bytes - offset);
        size_t end = newline ? (size_t)(newline - text) : bytes;
        parser.line++;
        read_line(&parser, text + offset, text + end, fixed_width);
        offset = end + 1;
    }
    close_statement(&parser);
    return parser.source.count <= parser.capacity ? parser.source : (struct fortran_source){0};
}

/* 0 for free form. */
static int fixed_width_of(const char *path, const char *options)
{
    static const char width_option[] = "-ffixed-line-length-";
    const char *suffix = strrchr(path, '.'), *width = strstr(options, width_option);
    bool fixed =
        strstr(options, "-ffixed-form") ||
        (suffix && text_find_word(".f .for .ftn .fpp", " ", suffix, strlen(suffix), strncasecmp));
    if (!fixed || strstr(options, "-ffree-form"))
        return 0;
    long columns = width ? strtol(width + strlen(width_option), NULL, 10) : FIXED_WIDTH;
    return columns > FIXED_MARK_COLUMN && columns < SOURCE_LIMIT_BYTES ? (int)columns
                                                                       : SOURCE_LIMIT_BYTES;
}

static bool is_usable(const struct stat *status, struct timespec built)
{
    struct timespec changed = status->st_mtim;
    return S_ISREG(status->st_mode) && status->st_size > 0 &&
           status->st_size <= SOURCE_LIMIT_BYTES &&
           (changed.tv_sec != built.tv_sec ? changed.tv_sec < built.tv_sec
                                           : changed.tv_nsec <= built.tv_nsec);
}

struct fortran_source fortran_source_read(const char *path, const char *options,
                                          struct timespec built, struct arena *arena)
{
    struct fortran_source source = {0};
    struct stat status;
    /* Merely opening a device or a FIFO can have effects, so look first. */
    if (stat(path, &status) != 0 || !is_usable(&status, built))
        return source;
    size_t bytes = (size_t)status.st_size;
    char *text = malloc(bytes + 1);
    if (text && text_read_file(path, text, bytes + 1) == bytes)
        source = parse(text, bytes, fixed_width_of(path, options), arena);
    free(text);
    return source;
}

struct statement *statement_at(const struct fortran_source *source, int line)
{
    size_t low = 0, high = source->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (source->statements[middle].last_line < line)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < source->count && source->statements[low].first_line <= line;
    return found ? &source->statements[low] : NULL;
}
