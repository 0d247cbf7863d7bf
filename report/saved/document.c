#include "report/saved/document.h"

#include "common/base/text.h"
#include "report/text/report.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The head is read first, to know a foreign file at once. The stream may be a pipe. */
struct input {
    FILE *stream;
    char head[1024];
    size_t head_bytes;
    size_t served_bytes;
    char last_served;
};

static size_t serve(void *buffer, size_t size, void *context)
{
    struct input *input = context;
    if (input->served_bytes > DOCUMENT_LIMIT_BYTES)
        return (size_t)-1;
    if (input->served_bytes < input->head_bytes) {
        size = min_u64(size, input->head_bytes - input->served_bytes);
        memcpy(buffer, input->head + input->served_bytes, size);
    } else {
        size = fread(buffer, 1, size, input->stream);
    }
    input->served_bytes += size;
    if (size > 0)
        input->last_served = ((const char *)buffer)[size - 1];
    return size;
}

static bool is_too_large(const struct input *input)
{
    struct stat status;
    return input->served_bytes > DOCUMENT_LIMIT_BYTES ||
           (fstat(fileno(input->stream), &status) == 0 && status.st_size > DOCUMENT_LIMIT_BYTES);
}

static const char *problem_with_head(const struct input *input)
{
    const char *start = input->head + strspn(input->head, " \t\r\n");
    if (*start == '{')
        return NULL;
    if (start == input->head + input->head_bytes)
        return feof(input->stream) ? "it is empty" : NULL;
    if (strstr(start, TEXT_REPORT_LANDMARK))
        return "it is a text report. Give the profile, which is the .json file of the same name";
    return "it is not an mpiprof profile, which is a JSON object in UTF-8";
}

static void describe_failure(const struct input *input, const json_error_t *error, char *problem)
{
    enum json_error_code code = json_error_code(error);
    bool ends_within_token = code == json_error_invalid_syntax && feof(input->stream) &&
                             (size_t)error->position >= input->served_bytes &&
                             input->last_served != '}';
    if (code == json_error_premature_end_of_input || ends_within_token)
        text_append(problem, SAVED_PROBLEM_BYTES, "it is truncated: it ends within line %d",
                    error->line);
    else if (code == json_error_stack_overflow)
        text_copy(problem, SAVED_PROBLEM_BYTES, "it is nested too deeply to be a profile");
    else if (code == json_error_out_of_memory || !error->text[0])
        text_copy(problem, SAVED_PROBLEM_BYTES, "it does not fit in memory");
    else
        text_append(problem, SAVED_PROBLEM_BYTES, "it is not valid JSON (line %d: %s)", error->line,
                    error->text);
}

json_t *document_load(FILE *stream, char problem[SAVED_PROBLEM_BYTES])
{
    struct input input = {.stream = stream};
    input.head_bytes = fread(input.head, 1, sizeof input.head - 1, stream);
    if (text_starts_with(input.head, BYTE_ORDER_MARK)) {
        input.head_bytes -= strlen(BYTE_ORDER_MARK);
        memmove(input.head, input.head + strlen(BYTE_ORDER_MARK), input.head_bytes + 1);
    }

    const char *foreign = problem_with_head(&input);
    json_error_t error = {0};
    if (!foreign && !is_too_large(&input)) {
        json_t *document = json_load_callback(serve, &input, JSON_REJECT_DUPLICATES, &error);
        if (document)
            return document;
    }

    problem[0] = '\0';
    if (ferror(stream))
        text_append(problem, SAVED_PROBLEM_BYTES, "it cannot be read (%s)", strerror(errno));
    else if (is_too_large(&input))
        text_copy(problem, SAVED_PROBLEM_BYTES, "it is larger than 1 GiB, the limit for a profile");
    else if (foreign)
        text_copy(problem, SAVED_PROBLEM_BYTES, foreign);
    else
        describe_failure(&input, &error, problem);
    return NULL;
}
