#include "report/saved/document.h"

#include "common/base/text.h"
#include "report/text/report.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n"
enum { PART_LIMIT_BYTES = 4 << 20 };

/* The head is read first, to know a foreign file at once. The stream may be a pipe. */
struct input {
    FILE *stream;
    char head[1024];
    size_t head_bytes, head_taken;
    bool in_string, in_escape;
    int before;      /* the last byte that was read */
    int waiting[64]; /* were read, and are still to be handed on */
    size_t next_waiting, waiting_count;
    uint64_t taken_bytes;
    uint64_t part_start; /* in bytes */
    uint64_t line;       /* of the last byte */
    int last_byte;
    bool repeats_last;
    bool has_ended;
    bool is_refused; /* by the caller, who says why */
    json_error_t error;

    bool (*take)(void *context, const struct document_part *part);
    void *context;
};

static bool part_is_too_large(const struct input *input)
{
    return input->taken_bytes - input->part_start > PART_LIMIT_BYTES;
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_in_number(int byte)
{
    return is_digit(byte) || byte == '.' || byte == 'e' || byte == 'E' || byte == '-' ||
           byte == '+';
}

static int read_byte(struct input *input)
{
    int byte = input->before = input->head_taken < input->head_bytes
                                   ? (unsigned char)input->head[input->head_taken++]
                                   : getc_unlocked(input->stream);
    if (input->in_escape)
        input->in_escape = false;
    else if (byte == '"')
        input->in_string = !input->in_string;
    else
        input->in_escape = input->in_string && byte == '\\';
    return byte;
}

/* Reads the digits that start with `byte`, and the byte after them. */
static void read_ahead(struct input *input, int byte)
{
    size_t end = 0;
    input->waiting[end++] = '"';
    for (; is_digit(byte) && end + 2 < COUNT_OF(input->waiting); byte = read_byte(input))
        input->waiting[end++] = byte;
    bool is_quoted = end - 1 >= LONG_NUMBER_DIGITS && !is_in_number(byte);
    if (is_quoted)
        input->waiting[end++] = '"';
    input->waiting[end++] = byte;
    input->next_waiting = is_quoted ? 0 : 1;
    input->waiting_count = end;
}

/* The next byte, or EOF, with long whole numbers put in quotes. */
static int next_byte(struct input *input)
{
    if (input->next_waiting == input->waiting_count) {
        bool may_start = !input->in_string && !is_in_number(input->before);
        int byte = read_byte(input);
        if (!may_start || !is_digit(byte))
            return byte;
        read_ahead(input, byte);
    }
    return input->waiting[input->next_waiting++];
}

/* Also gives EOF once the file or the row is too large. */
static int take_byte(struct input *input)
{
    if (input->repeats_last) {
        input->repeats_last = false;
        return input->last_byte;
    }
    if (input->taken_bytes > SAVED_LIMIT_BYTES || part_is_too_large(input))
        return EOF;
    int byte = next_byte(input);
    input->has_ended = byte == EOF;
    if (input->has_ended)
        return EOF;
    input->taken_bytes++;
    input->line += input->last_byte == '\n';
    return input->last_byte = byte;
}

/* The next byte that is not white space. It is left to be taken. */
static int peek(struct input *input)
{
    int byte;
    do
        byte = take_byte(input);
    while (byte > 0 && strchr(WHITE_SPACE, byte));
    input->repeats_last = byte != EOF;
    return byte;
}

static bool accept_mark(struct input *input, char mark)
{
    return peek(input) == mark && take_byte(input);
}

static bool fail(struct input *input, const char *expectation)
{
    text_copy(input->error.text, sizeof input->error.text - 1, expectation);
    return false;
}

/* One byte at a time, or jansson would take bytes that lie past its value. */
static size_t serve_byte(void *buffer, size_t size, void *input)
{
    (void)size;
    int byte = take_byte(input);
    *(char *)buffer = (char)byte;
    return byte != EOF;
}

static json_t *take_value(struct input *input)
{
    input->part_start = input->taken_bytes - input->repeats_last;
    json_error_t error = {0};
    json_t *value = json_load_callback(
        serve_byte, input, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES,
        &error);
    if (!value)
        input->error = error;
    /* A number or a word ends only at the byte after it. */
    input->repeats_last =
        value && input->taken_bytes - input->part_start > (uint64_t)error.position;
    return value;
}

static bool walk_part(struct input *input, struct document_part part)
{
    json_t *value = take_value(input);
    if (!value)
        return false;
    part.value = value;
    part.bytes_read = input->taken_bytes;
    input->is_refused = !input->take(input->context, &part);
    json_decref(value);
    return !input->is_refused;
}

static bool walk_member(struct input *input, const char *key)
{
    if (!accept_mark(input, ':'))
        return fail(input, "':' expected");
    if (!accept_mark(input, '['))
        return walk_part(input, (struct document_part){.key = key});
    if (accept_mark(input, ']'))
        return true;
    size_t position = 0;
    do {
        if (!walk_part(input, (struct document_part){key, true, .position = position++}))
            return false;
    } while (accept_mark(input, ','));
    return accept_mark(input, ']') || fail(input, "',' or ']' expected");
}

static bool walk_members(struct input *input)
{
    do {
        if (peek(input) != '"')
            return fail(input, "a name in quotes expected");
        json_t *key = take_value(input);
        bool walked = key && walk_member(input, json_string_value(key));
        json_decref(key);
        if (!walked)
            return false;
    } while (accept_mark(input, ','));
    return accept_mark(input, '}') || fail(input, "',' or '}' expected");
}

static bool walk_object(struct input *input)
{
    if (!accept_mark(input, '{'))
        return fail(input, "'{' expected");
    if (!accept_mark(input, '}') && !walk_members(input))
        return false;
    return (peek(input) == EOF && input->has_ended) || fail(input, "end of file expected");
}

static bool is_too_large(const struct input *input)
{
    struct stat status;
    return input->taken_bytes > SAVED_LIMIT_BYTES ||
           (fstat(fileno(input->stream), &status) == 0 && status.st_size > SAVED_LIMIT_BYTES);
}

static const char *problem_with_head(const struct input *input)
{
    const char *start = input->head + strspn(input->head, WHITE_SPACE);
    if (*start == '{')
        return NULL;
    if (start == input->head + input->head_bytes)
        return feof(input->stream) ? "it is empty" : NULL;
    if (strstr(start, TEXT_REPORT_LANDMARK))
        return "it is a text report. Give the profile, which is the .json file of the same name";
    return "it is not an mpiprof profile, which is a JSON object in UTF-8";
}

static void describe_failure(const struct input *input, char *problem)
{
    enum json_error_code code = json_error_code(&input->error);
    if (input->has_ended)
        text_append(problem, SAVED_PROBLEM_BYTES, "it is truncated: it ends within line %" PRIu64,
                    input->line);
    else if (part_is_too_large(input))
        text_append(problem, SAVED_PROBLEM_BYTES,
                    "it is not an mpiprof profile: line %" PRIu64
                    " is in a value of over 4 MiB, the limit for a row",
                    input->line);
    else if (code == json_error_stack_overflow)
        text_copy(problem, SAVED_PROBLEM_BYTES, "it is nested too deeply to be a profile");
    else if (code == json_error_out_of_memory || !input->error.text[0])
        text_copy(problem, SAVED_PROBLEM_BYTES, "it does not fit in memory");
    else
        text_append(problem, SAVED_PROBLEM_BYTES, "it is not valid JSON (line %" PRIu64 ": %s)",
                    input->line, input->error.text);
}

bool document_walk(FILE *stream, bool (*take)(void *context, const struct document_part *part),
                   void *context, char problem[SAVED_PROBLEM_BYTES])
{
    struct input input = {.stream = stream, .line = 1, .take = take, .context = context};
    input.head_bytes = fread(input.head, 1, sizeof input.head - 1, stream);
    if (text_starts_with(input.head, BYTE_ORDER_MARK)) {
        input.head_bytes -= strlen(BYTE_ORDER_MARK);
        memmove(input.head, input.head + strlen(BYTE_ORDER_MARK), input.head_bytes + 1);
    }

    const char *foreign = problem_with_head(&input);
    if (!foreign && !is_too_large(&input) && walk_object(&input))
        return true;
    if (input.is_refused)
        return false;

    problem[0] = '\0';
    if (ferror(stream))
        text_append(problem, SAVED_PROBLEM_BYTES, "it cannot be read (%s)", strerror(errno));
    else if (is_too_large(&input))
        text_copy(problem, SAVED_PROBLEM_BYTES,
                  "it is larger than 16 GiB, the limit for a profile");
    else if (foreign)
        text_copy(problem, SAVED_PROBLEM_BYTES, foreign);
    else
        describe_failure(&input, problem);
    return false;
}
