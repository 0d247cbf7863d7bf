#include "report/export/chrome/stream.h"

#include <string.h>

enum { NS_PER_MICROSECOND = 1000 };

static void write_digits(FILE *file, uint64_t number, int least_count)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    for (; number || end - first < least_count; number /= 10)
        *--first = (char)('0' + number % 10);
    fwrite_unlocked(first, 1, (size_t)(end - first), file);
}

static void write_text(FILE *file, const char *text)
{
    putc_unlocked('"', file);
    while (*text) {
        size_t length = strcspn(text, "\"\\");
        fwrite_unlocked(text, 1, length, file);
        text += length;
        if (*text) {
            putc_unlocked('\\', file);
            putc_unlocked(*text++, file);
        }
    }
    putc_unlocked('"', file);
}

static void write_key(struct chrome_stream *stream, const char *key)
{
    if (stream->has_members)
        putc_unlocked(',', stream->file);
    stream->has_members = true;
    putc_unlocked('"', stream->file);
    fputs_unlocked(key, stream->file);
    putc_unlocked('"', stream->file);
    putc_unlocked(':', stream->file);
}

static void write_microseconds(struct chrome_stream *stream, const char *key, uint64_t ns)
{
    chrome_number(stream, key, ns / NS_PER_MICROSECOND);
    putc_unlocked('.', stream->file);
    write_digits(stream->file, ns % NS_PER_MICROSECOND, 3);
}

void chrome_begin(struct chrome_stream *stream, char phase, const char *category, const char *name,
                  int64_t time_ns)
{
    fputs_unlocked(stream->has_events ? ",\n{" : "\n{", stream->file);
    stream->has_events = true;
    stream->has_members = false;
    chrome_text(stream, "name", name);
    chrome_text(stream, "cat", category);
    chrome_text(stream, "ph", (char[]){phase, '\0'});
    chrome_number(stream, "pid", (uint64_t)stream->process);
    chrome_number(stream, "tid", (uint64_t)stream->thread);
    write_microseconds(stream, "ts", (uint64_t)(time_ns - stream->run->origin_ns));
}

void chrome_begin_object(struct chrome_stream *stream, const char *key)
{
    write_key(stream, key);
    putc_unlocked('{', stream->file);
    stream->has_members = false;
}

void chrome_end(struct chrome_stream *stream, int count)
{
    while (count-- > 0)
        putc_unlocked('}', stream->file);
    stream->has_members = true;
}

void chrome_text(struct chrome_stream *stream, const char *key, const char *text)
{
    if (!text)
        return;
    write_key(stream, key);
    write_text(stream->file, text);
}

void chrome_number(struct chrome_stream *stream, const char *key, uint64_t number)
{
    write_key(stream, key);
    write_digits(stream->file, number, 1);
}

void chrome_real(struct chrome_stream *stream, const char *key, double real)
{
    write_key(stream, key);
    fprintf(stream->file, "%.12g", real);
}

void chrome_duration(struct chrome_stream *stream, int64_t ns)
{
    write_microseconds(stream, "dur", (uint64_t)ns);
}

static void begin_metadata(struct chrome_stream *stream, const char *name)
{
    chrome_begin(stream, 'M', "__metadata", name, stream->run->origin_ns);
    chrome_begin_object(stream, "args");
}

void chrome_describe(struct chrome_stream *stream, const char *name, const char *key,
                     const char *text)
{
    begin_metadata(stream, name);
    chrome_text(stream, key, text);
    chrome_end(stream, 2);
}

void chrome_sort(struct chrome_stream *stream, const char *name, int64_t index)
{
    begin_metadata(stream, name);
    chrome_real(stream, "sort_index", (double)index);
    chrome_end(stream, 2);
}
