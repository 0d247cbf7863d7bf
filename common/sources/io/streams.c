/* Calls on stdio's streams.
 *
 * The pointers into a stream's buffer are part of glibc's ABI, since putc_unlocked() and its kin
 * are inlined and use them. They show which calls will stay in the buffer. How far they have moved
 * between two of our calls shows what inlined ones have read or written. */
#include "common/sources/io/callers.h"
#include "common/sources/io/counting.h"
#include "common/sources/io/descriptors.h"

#include <errno.h>

/* As a descriptor's user. The pointers are read with no lock, so they may be in another thread's
 * hands. */
static const char several_threads;

#define STORE(member, value) atomic_store_explicit(&(member), value, memory_order_relaxed)

static bool lies_in(const char *pointer, const char *start, const char *end)
{
    return pointer >= start && pointer <= end;
}

/* What ungetc() has put back is negative, and so is not counted twice. */
static NOT_INLINE void find_unseen_bytes(struct io_call *call, struct io_descriptor *entry)
{
    const FILE *stream = call->stream;
    const void *user = entry->user, *this_user = &io_open_call;
    if (user != this_user && user != &several_threads)
        entry->user = user ? &several_threads : this_user;
    const char *read_at = entry->read_at, *write_at = entry->write_at;
    const char *read_now = stream->_IO_read_ptr, *write_now = stream->_IO_write_ptr;
    atomic_thread_fence(memory_order_acquire);
    /* The callers of __overflow() and __uflow() have the stream to themselves. */
    bool is_alone = entry->user == this_user || call->function->follows_inlined_calls;
    if (!is_alone || entry->stream != stream || stream->_mode > 0)
        return;
    call->unseen_written =
        write_now -
        (lies_in(write_at, stream->_IO_write_base, write_now) ? write_at : stream->_IO_write_base);
    if (lies_in(read_at, stream->_IO_read_base, stream->_IO_read_end))
        call->unseen_read = read_now - read_at;
}

bool io_begin_stream(struct io_call *call, FILE *stream, size_t bytes)
{
    int descriptor = io_stream_descriptor(stream);
    struct io_descriptor *entry = io_descriptor_find(descriptor);
    uint32_t file = io_descriptor_file(entry, coarse_clock_read());
    if (file == IO_NOT_A_FILE || descriptor < 0)
        return false;
    bool is_admitted = io_admit(call);
    if (UNLIKELY(!file) && is_admitted) {
        file = io_is_called_by_core(call) ? IO_NOT_A_FILE : io_descriptor_check(descriptor);
        entry = io_descriptor_find(descriptor);
    }
    if (UNLIKELY(!is_admitted || file == IO_NOT_A_FILE || !io_enter(call)) ||
        UNLIKELY(
            !io_start(call, file, io_stays_in_buffer(stream, call->function->operation, bytes)))) {
        /* Its bytes must not be taken for those of inlined calls. */
        if (entry && entry->stream)
            STORE(entry->stream, NULL);
        return false;
    }
    call->stream = stream;
    call->descriptor = entry;
    io_remember(call, (uintptr_t)stream, entry);
    if (UNLIKELY(entry->user != &io_open_call || entry->write_at != stream->_IO_write_ptr ||
                 entry->read_at != stream->_IO_read_ptr))
        find_unseen_bytes(call, entry);
    return true;
}

void io_end_stream(struct io_call *call, int64_t bytes)
{
    struct io_descriptor *entry = call->descriptor;
    STORE(entry->stream, call->stream);
    STORE(entry->read_at, call->stream->_IO_read_ptr);
    STORE(entry->write_at, call->stream->_IO_write_ptr);
    io_finish(call, bytes);
}

bool io_begin_close_stream(struct io_call *call, FILE *stream)
{
    bool counts = io_begin_stream(call, stream, IO_BEYOND_BUFFER);
    int descriptor = io_stream_descriptor(stream);
    io_descriptors_forget(descriptor, descriptor);
    return counts;
}

/* It is mostly meant for the standard output, which may be a pipe or a terminal. */
bool io_begin_flush_all(struct io_call *call)
{
    const struct io_descriptor *output = io_descriptor_find(io_stream_descriptor(stdout));
    return !(output && output->file == IO_NOT_A_FILE &&
             stdout->_IO_write_ptr > stdout->_IO_write_base) &&
           io_begin_unnamed(call);
}

/* Of the next byte that the program would get. ftell() would take the stream's lock. */
static int64_t reading_position(const FILE *stream)
{
    enum { READS_PUT_BACK_BYTES = 0x100 }; /* glibc's _IO_IN_BACKUP */
    int program_errno = errno;
    int64_t position = syscall(SYS_lseek, stream->_fileno, 0L, SEEK_CUR);
    errno = program_errno;
    if (stream->_flags & READS_PUT_BACK_BYTES)
        position -= stream->_IO_save_end - stream->_IO_save_base;
    return position - (stream->_IO_read_end - stream->_IO_read_ptr);
}

/* The pointers cannot show how often the buffer was refilled. So the kernel is asked where that is
 * likely: near the buffer's end, and for a conversion that can take a line of any length. */
bool io_begin_scan(struct io_call *call, FILE *stream, const char *format)
{
    size_t bytes = format && strchr(format, '[') ? IO_BEYOND_BUFFER : IO_USUAL_LINE_BYTES;
    if (!io_begin_stream(call, stream, bytes))
        return false;
    call->scan_start =
        io_stays_in_buffer(stream, call->function->operation, bytes) ? stream->_IO_read_ptr : NULL;
    call->scan_end = stream->_IO_read_end;
    if (!call->scan_start)
        call->scan_position = reading_position(stream);
    return true;
}

void io_end_scan(struct io_call *call)
{
    const FILE *stream = call->stream;
    const char *now = stream->_IO_read_ptr;
    if (!call->scan_start)
        io_end_stream(call, reading_position(stream) - call->scan_position);
    else if (stream->_IO_read_end == call->scan_end && now >= call->scan_start)
        io_end_stream(call, now - call->scan_start);
    else
        io_end_stream(call, (call->scan_end - call->scan_start) + (now - stream->_IO_read_base));
}
