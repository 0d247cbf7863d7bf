/* The wrappers of stdio. Inside, libc calls its own functions directly, so nothing counts twice. */
#include "common/entry/io/wrapper.h"
#include "common/sources/sleeps/timed_calls.h"

#include <fcntl.h>
#include <stdarg.h>

static bool begin_open(struct io_call *call, const char *path, const char *mode)
{
    return io_begin_path(call, AT_FDCWD, path, mode && (mode[0] != 'r' || strchr(mode, '+')));
}

/* Without a path, the stream stays on its file. */
static bool begin_reopen(struct io_call *call, const char *path, const char *mode, FILE *stream)
{
    int old = io_stream_descriptor(stream);
    bool counts = path ? begin_open(call, path, mode) : io_begin(call, old);
    io_descriptors_forget(old, old);
    return counts;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPEN(symbol, parameters, arguments, begin, opened, name)                                   \
    IO_WRAPPER(FILE *, symbol, parameters)                                                         \
    {                                                                                              \
        IO_DECLARE_CALL(STDIO(name, OPEN));                                                        \
        bool counts = IO_IS_READY && (begin);                                                      \
        FILE *result = IN_PROGRAMS_TURN(next_##symbol() arguments);                                \
        io_finish_open(&call, counts, opened, io_stream_descriptor(result), result);               \
        return result;                                                                             \
    }

/* `bits` is 64, or nothing. */
#define OPENS(bits)                                                                                \
    OPEN(fopen##bits, (const char *path, const char *mode), (path, mode),                          \
         begin_open(&call, path, mode), path, fopen)                                               \
    OPEN(freopen##bits, (const char *path, const char *mode, FILE *stream), (path, mode, stream),  \
         begin_reopen(&call, path, mode, stream), path, freopen)                                   \
    OPEN(tmpfile##bits, (void), (), io_begin_unnamed(&call), NULL, tmpfile)

OPENS()
OPENS(64)
IO_WRAP(FILE *, fdopen, (int file, const char *mode), (file, mode), io_begin(&call, file),
        io_end(&call, 0), STDIO(fdopen, METADATA))
IO_WRAP(int, fclose, (FILE * stream), (stream), io_begin_close_stream(&call, stream),
        io_end(&call, 0), STDIO(fclose, CLOSE))

IO_WRAPPER(int, pclose, (FILE * stream))
{
    io_before_closing(io_stream_descriptor(stream), io_stream_descriptor(stream));
    RETURN_TIMED_SLEEP(next_pclose()(stream), true, REASON_CHILD);
}

/* Ends a wrapper that reads or writes. `asked` and `moved` are in bytes. */
#define RETURN_FROM_TRANSFER(type, real_call, stream, asked, moved)                                \
    const struct io_recent *recent =                                                               \
        io_quick_begin_stream(&call, &function, __builtin_return_address(0), stream, asked);       \
    if (LIKELY(recent)) {                                                                          \
        uint64_t coarse_at_start = function.guesses_bytes ? coarse_clock_read() : 0;               \
        type result = real_call;                                                                   \
        io_quick_end_stream(recent, &function, stream, (int64_t)(moved), coarse_at_start);         \
        return result;                                                                             \
    }                                                                                              \
    IO_RETURN(type, real_call, io_begin_stream(&call, stream, asked),                              \
              io_end_stream(&call, (int64_t)(moved)))

#define TRANSFER(type, symbol, parameters, arguments, stream, asked, moved, ...)                   \
    IO_WRAPPER(type, symbol, parameters)                                                           \
    {                                                                                              \
        IO_DECLARE_CALL(__VA_ARGS__);                                                              \
        RETURN_FROM_TRANSFER(type, next_##symbol() arguments, stream, asked, moved);               \
    }

#define ON_STREAM(type, symbol, parameters, arguments, stream, asked, moved, name, what)           \
    TRANSFER(type, symbol, parameters, arguments, stream, asked, moved, STDIO(name, what))

static bool begin_flush(struct io_call *call, FILE *stream)
{
    if (!stream)
        return io_begin_flush_all(call);
    bool is_empty = stream->_IO_write_ptr == stream->_IO_write_base;
    return io_begin_stream(call, stream, is_empty ? 0 : IO_BEYOND_BUFFER);
}

#define FLUSH(symbol)                                                                              \
    IO_WRAP(int, symbol, (FILE * stream), (stream), begin_flush(&call, stream),                    \
            stream ? io_end_stream(&call, 0) : io_end(&call, 0), STDIO(symbol, FLUSH))

FLUSH(fflush)
FLUSH(fflush_unlocked)

#define SEEK(symbol, parameters, arguments, name)                                                  \
    IO_WRAP(int, symbol, parameters, arguments, io_begin_stream(&call, stream, IO_BEYOND_BUFFER),  \
            io_end_stream(&call, 0), STDIO(name, SEEK))

SEEK(fseek, (FILE * stream, long offset, int whence), (stream, offset, whence), fseek)
SEEK(fseeko, (FILE * stream, off_t offset, int whence), (stream, offset, whence), fseek)
SEEK(fseeko64, (FILE * stream, off_t offset, int whence), (stream, offset, whence), fseek)
SEEK(fsetpos, (FILE * stream, const void *position), (stream, position), fsetpos)
SEEK(fsetpos64, (FILE * stream, const void *position), (stream, position), fsetpos)

IO_WRAPPER(void, rewind, (FILE * stream))
{
    IO_DECLARE_CALL(STDIO(rewind, SEEK));
    bool counts = IO_IS_READY && io_begin_stream(&call, stream, IO_BEYOND_BUFFER);
    next_rewind()(stream);
    if (counts)
        io_end_stream(&call, 0);
}

#define BLOCKS(symbol, what)                                                                       \
    ON_STREAM(size_t, symbol, (void *data, size_t size, size_t count, FILE *stream),               \
              (data, size, count, stream), stream, size *count, size *result, symbol, what)
#define CHECKED_BLOCKS(symbol, name)                                                               \
    ON_STREAM(size_t, symbol, (void *data, size_t room, size_t size, size_t count, FILE *stream),  \
              (data, room, size, count, stream), stream, size *count, size *result, name, READ)

BLOCKS(fread, READ)
BLOCKS(fread_unlocked, READ)
BLOCKS(fwrite, WRITE)
BLOCKS(fwrite_unlocked, WRITE)
CHECKED_BLOCKS(__fread_chk, fread)
CHECKED_BLOCKS(__fread_unlocked_chk, fread_unlocked)

#define GET(symbol, name)                                                                          \
    ON_STREAM(int, symbol, (FILE * stream), (stream), stream, 1, result != EOF, name, READ)
#define PUT(symbol, name)                                                                          \
    ON_STREAM(int, symbol, (int byte, FILE *stream), (byte, stream), stream, 1, result != EOF,     \
              name, WRITE)

GET(fgetc, fgetc)
GET(fgetc_unlocked, fgetc_unlocked)
GET(getc, getc)
GET(getc_unlocked, getc_unlocked)
GET(_IO_getc, getc)
PUT(fputc, fputc)
PUT(fputc_unlocked, fputc_unlocked)
PUT(putc, putc)
PUT(putc_unlocked, putc_unlocked)
PUT(_IO_putc, putc)
ON_STREAM(int, getchar, (void), (), stdin, 1, result != EOF, getchar, READ)
ON_STREAM(int, getchar_unlocked, (void), (), stdin, 1, result != EOF, getchar_unlocked, READ)
ON_STREAM(int, putchar, (int byte), (byte), stdout, 1, result != EOF, putchar, WRITE)
ON_STREAM(int, putchar_unlocked, (int byte), (byte), stdout, 1, result != EOF, putchar_unlocked,
          WRITE)

/* An inlined getc_unlocked() or putc_unlocked() calls these at the buffer's end. */
IO_WRAP(int, __uflow, (FILE * stream), (stream), io_begin_stream(&call, stream, IO_BEYOND_BUFFER),
        io_end_stream(&call, result != EOF), STDIO(getc_unlocked, READ),
        .follows_inlined_calls = true)
IO_WRAP(int, __overflow, (FILE * stream, int byte), (stream, byte),
        io_begin_stream(&call, stream, IO_BEYOND_BUFFER),
        io_end_stream(&call, byte != EOF && result != EOF), STDIO(putc_unlocked, WRITE),
        .follows_inlined_calls = true)

#define PUT_TEXT(symbol, parameters, arguments, stream, added)                                     \
    IO_WRAPPER(int, symbol, parameters)                                                            \
    {                                                                                              \
        IO_DECLARE_CALL(STDIO(symbol, WRITE));                                                     \
        size_t bytes = io_is_on ? strlen(text) + (added) : IO_BEYOND_BUFFER;                       \
        RETURN_FROM_TRANSFER(int, next_##symbol() arguments, stream, bytes,                        \
                             result == EOF ? -1 : (int64_t)bytes);                                 \
    }

PUT_TEXT(fputs, (const char *text, FILE *stream), (text, stream), stream, 0)
PUT_TEXT(fputs_unlocked, (const char *text, FILE *stream), (text, stream), stream, 0)
PUT_TEXT(puts, (const char *text), (text), stdout, 1)

#define GET_TEXT(symbol, parameters, arguments, name)                                              \
    TRANSFER(char *, symbol, parameters, arguments, stream,                                        \
             min_u64((size_t)size, IO_USUAL_LINE_BYTES), result ? strlen(result) : 0,              \
             STDIO(name, READ), .guesses_bytes = true)

GET_TEXT(fgets, (char *text, int size, FILE *stream), (text, size, stream), fgets)
GET_TEXT(fgets_unlocked, (char *text, int size, FILE *stream), (text, size, stream), fgets_unlocked)
GET_TEXT(__fgets_chk, (char *text, size_t room, int size, FILE *stream), (text, room, size, stream),
         fgets)
GET_TEXT(__fgets_unlocked_chk, (char *text, size_t room, int size, FILE *stream),
         (text, room, size, stream), fgets_unlocked)

#define GET_LINE(symbol, parameters, arguments, name)                                              \
    TRANSFER(ssize_t, symbol, parameters, arguments, stream, IO_USUAL_LINE_BYTES, result,          \
             STDIO(name, READ), .guesses_bytes = true)

GET_LINE(getline, (char **text, size_t *room, FILE *stream), (text, room, stream), getline)
GET_LINE(getdelim, (char **text, size_t *room, int end, FILE *stream), (text, room, end, stream),
         getdelim)
/* What an optimised getline() becomes. */
GET_LINE(__getdelim, (char **text, size_t *room, int end, FILE *stream), (text, room, end, stream),
         getline)

#define LIST(...) __VA_ARGS__

#define CALL_WITH_LIST(list_symbol, arguments)                                                     \
    __extension__({                                                                                \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        int outcome = next_##list_symbol()(LIST arguments, rest);                                  \
        va_end(rest);                                                                              \
        outcome;                                                                                   \
    })

/* Defines the form that takes a va_list, and the one that passes its own arguments on to that.
 * `finish` is a macro that takes the real call and `subject`. */
#define FORMATTED(symbol, list_symbol, parameters, arguments, finish, subject, name, what)         \
    IO_WRAPPER(int, list_symbol, (LIST parameters, va_list rest))                                  \
    {                                                                                              \
        IO_DECLARE_CALL(STDIO(v##name, what), .guesses_bytes = true);                              \
        finish(next_##list_symbol()(LIST arguments, rest), subject);                               \
    }                                                                                              \
    IO_EXPORT(int, symbol, (LIST parameters, ...))                                                 \
    {                                                                                              \
        IO_DECLARE_CALL(STDIO(name, what), .guesses_bytes = true);                                 \
        finish(CALL_WITH_LIST(list_symbol, arguments), subject);                                   \
    }

#define TO_STREAM(real_call, stream)                                                               \
    RETURN_FROM_TRANSFER(int, real_call, stream, IO_USUAL_LINE_BYTES, result)
#define TO_DESCRIPTOR(real_call, file)                                                             \
    IO_RETURN(int, real_call, io_begin(&call, file), io_end(&call, result))
#define FROM_STREAM(real_call, stream)                                                             \
    IO_RETURN(int, real_call, io_begin_scan(&call, stream, format), io_end_scan(&call))

#define PRINT(symbol, list_symbol, parameters, arguments, stream, name)                            \
    FORMATTED(symbol, list_symbol, parameters, arguments, TO_STREAM, stream, name, WRITE)
#define PRINT_TO_DESCRIPTOR(symbol, list_symbol, parameters, arguments)                            \
    FORMATTED(symbol, list_symbol, parameters, arguments, TO_DESCRIPTOR, file, dprintf, WRITE)

PRINT(printf, vprintf, (const char *format), (format), stdout, printf)
PRINT(fprintf, vfprintf, (FILE * stream, const char *format), (stream, format), stream, fprintf)
PRINT(__printf_chk, __vprintf_chk, (int level, const char *format), (level, format), stdout, printf)
PRINT(__fprintf_chk, __vfprintf_chk, (FILE * stream, int level, const char *format),
      (stream, level, format), stream, fprintf)
PRINT_TO_DESCRIPTOR(dprintf, vdprintf, (int file, const char *format), (file, format))
PRINT_TO_DESCRIPTOR(__dprintf_chk, __vdprintf_chk, (int file, int level, const char *format),
                    (file, level, format))

/* Each standard of C has its own, with a prefix. */
#define SCANS(prefix)                                                                              \
    FORMATTED(prefix##scanf, prefix##vscanf, (const char *format), (format), FROM_STREAM, stdin,   \
              scanf, READ)                                                                         \
    FORMATTED(prefix##fscanf, prefix##vfscanf, (FILE * stream, const char *format),                \
              (stream, format), FROM_STREAM, stream, fscanf, READ)

SCANS()
SCANS(__isoc99_)
SCANS(__isoc23_)
// NOLINTEND(bugprone-macro-parentheses)
