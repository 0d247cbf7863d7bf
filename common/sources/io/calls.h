/* What the wrappers of POSIX and stdio call around the real function.
 *
 * Each io_begin function returns whether the call counts, and only then must an io_end function
 * follow. All keep errno, and are async-signal-safe. */
#ifndef MPIPROF_SOURCES_IO_CALLS_H
#define MPIPROF_SOURCES_IO_CALLS_H

#include "common/sources/io/rows.h"

#include <stdio.h>

/* While this is false, a wrapper only passes its call on. */
extern _Atomic bool io_is_on CORE_SYMBOL(io_is_on);

/* The wrapper of access() sets this, for a test of whether calls come by us at all. */
extern _Atomic bool io_wrappers_are_reached CORE_SYMBOL(io_wrappers_are_reached);

/* For a file that was opened while the source was not on. */
void io_note_missed_open(const char *path) CORE_SYMBOL(io_note_missed_open);
extern _Atomic bool io_was_missed;

/* A constant of a wrapper's. Its address tells that wrapper's sites from others. */
struct io_function {
    alignas(8) char name[20];
    uint8_t operation;
    bool is_buffered;
    bool is_second_half; /* of a call on two files, which was counted with the first */
    bool follows_inlined_calls;
    bool guesses_bytes; /* when it asks whether a call stays in the buffer */
};

/* Lies in the wrapper's frame. */
struct io_call {
    /* From the wrapper. */
    const struct io_function *function;
    uintptr_t return_address;
    uintptr_t stack_pointer, frame_pointer; /* of its caller */

    const struct io_call *self; /* so that we can tell when it has been overwritten */
    const struct io_call *outer;
    struct io_accounts *accounts; /* NULL if it may not use its thread's */
    struct io_site_record *site;
    struct io_file_record *file;
    uint32_t file_number;
    bool is_from_its_site; /* and not through a library */
    bool is_timed;
    bool is_sample; /* if timed, it stands for untimed calls too */
    uint64_t coarse_at_start;
    uint64_t start_ticks; /* if it is to be timed from before its records are found; or 0 */

    /* Of a call on a stream. */
    FILE *stream;
    struct io_descriptor *descriptor;
    int64_t unseen_read, unseen_written; /* bytes that inlined calls have moved since the last */
    const char *scan_start, *scan_end;   /* what was in the buffer, unless the position is known */
    int64_t scan_position;
};

bool io_begin(struct io_call *call, int descriptor) CORE_SYMBOL(io_begin);

/* `folder` is a descriptor or AT_FDCWD. An empty path stands for that descriptor. The path may be
 * one that cannot be read. */
bool io_begin_path(struct io_call *call, int folder, const char *path, bool will_write)
    CORE_SYMBOL(io_begin_path);

/* For a call on no one file, or one that makes up its file's name. */
bool io_begin_unnamed(struct io_call *call) CORE_SYMBOL(io_begin_unnamed);

/* `bytes` is what a read or write has moved, and negative for a failure. */
void io_end(struct io_call *call, int64_t bytes) CORE_SYMBOL(io_end);

/* The descriptor is negative after a failure. The stream may be NULL. */
void io_end_open(struct io_call *call, int descriptor, FILE *stream) CORE_SYMBOL(io_end_open);

/* For the `bytes` of a call that has no bound on them, and for one that needs the kernel anyway. */
enum { IO_USUAL_LINE_BYTES = 256 };
#define IO_BEYOND_BUFFER SIZE_MAX

/* A call whose `bytes` fit the stream's buffer is too cheap to time always. */
bool io_begin_stream(struct io_call *call, FILE *stream, size_t bytes) CORE_SYMBOL(io_begin_stream);
void io_end_stream(struct io_call *call, int64_t bytes) CORE_SYMBOL(io_end_stream);

/* For a call that may free the stream. It ends with io_end(). */
bool io_begin_close_stream(struct io_call *call, FILE *stream) CORE_SYMBOL(io_begin_close_stream);

/* For fflush(NULL). It ends with io_end(). */
bool io_begin_flush_all(struct io_call *call) CORE_SYMBOL(io_begin_flush_all);

/* For scanf(), which does not say how much it has read. */
bool io_begin_scan(struct io_call *call, FILE *stream, const char *format)
    CORE_SYMBOL(io_begin_scan);
void io_end_scan(struct io_call *call) CORE_SYMBOL(io_end_scan);

/* For a call that does not return: by a longjmp to this buffer, or as its frame is unwound. */
void io_before_jump(const void *buffer) CORE_SYMBOL(io_before_jump);
void io_abandon_call(void) CORE_SYMBOL(io_abandon_call);

/* Whether the thread is in a call that counts, on a stack that reaches down to this address. */
bool io_is_in_call(uintptr_t stack_pointer);

/* -1 for NULL, and for a stream in memory. Unlike fileno(), it sets no errno. */
static inline int io_stream_descriptor(const FILE *stream)
{
    enum { HAS_DESCRIPTOR = 0x2000 }; /* glibc's _IO_IS_FILEBUF */
    return stream && (stream->_flags & HAS_DESCRIPTOR) ? stream->_fileno : -1;
}

#endif
