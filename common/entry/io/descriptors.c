/* The wrappers of calls on descriptors. Parameters that are only passed on have loose types. */
#include "common/entry/io/wrapper.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ON_FILE(type, symbol, parameters, arguments, name, what)                                   \
    IO_WRAP(type, symbol, parameters, arguments, io_begin(&call, file), io_end(&call, 0),          \
            POSIX(name, what))

/* For a function that may be called very often. */
#define OFTEN_ON_FILE(type, symbol, parameters, arguments, name, what)                             \
    IO_WRAPPER(type, symbol, parameters)                                                           \
    {                                                                                              \
        IO_DECLARE_CALL(POSIX(name, what));                                                        \
        struct io_quick quick;                                                                     \
        if (LIKELY(io_quick_begin(&quick, &call, &function, __builtin_return_address(0), file))) { \
            type result = next_##symbol() arguments;                                               \
            io_quick_end(&quick, &function, result);                                               \
            return result;                                                                         \
        }                                                                                          \
        IO_RETURN(type, next_##symbol() arguments, io_begin(&call, file), io_end(&call, result));  \
    }

/* The vector forms have an int for `count`, which travels in the same register. */
#define TRANSFER(symbol, name, what)                                                               \
    OFTEN_ON_FILE(ssize_t, symbol, (int file, void *data, size_t count), (file, data, count),      \
                  name, what)
#define TRANSFER_AT(symbol, name, what)                                                            \
    OFTEN_ON_FILE(ssize_t, symbol, (int file, void *data, size_t count, off_t offset),             \
                  (file, data, count, offset), name, what)
#define TRANSFER_AT_WITH(symbol, extra_type, name, what)                                           \
    OFTEN_ON_FILE(ssize_t, symbol,                                                                 \
                  (int file, void *data, size_t count, off_t offset, extra_type extra),            \
                  (file, data, count, offset, extra), name, what)

TRANSFER(read, read, READ)
TRANSFER(readv, readv, READ)
TRANSFER(write, write, WRITE)
TRANSFER(writev, writev, WRITE)
OFTEN_ON_FILE(ssize_t, __read_chk, (int file, void *data, size_t count, size_t room),
              (file, data, count, room), read, READ)
TRANSFER_AT(pread, pread, READ)
TRANSFER_AT(pread64, pread, READ)
TRANSFER_AT(preadv, preadv, READ)
TRANSFER_AT(preadv64, preadv, READ)
TRANSFER_AT(pwrite, pwrite, WRITE)
TRANSFER_AT(pwrite64, pwrite, WRITE)
TRANSFER_AT(pwritev, pwritev, WRITE)
TRANSFER_AT(pwritev64, pwritev, WRITE)
TRANSFER_AT_WITH(__pread_chk, size_t, pread, READ)
TRANSFER_AT_WITH(__pread64_chk, size_t, pread, READ)
TRANSFER_AT_WITH(preadv2, int, preadv2, READ)
TRANSFER_AT_WITH(preadv64v2, int, preadv2, READ)
TRANSFER_AT_WITH(pwritev2, int, pwritev2, WRITE)
TRANSFER_AT_WITH(pwritev64v2, int, pwritev2, WRITE)

/* The time goes to the file that is written. A copy to a pipe or socket reads as blocked. */
#define COPY(symbol, parameters, arguments, name)                                                  \
    IO_WRAPPER(ssize_t, symbol, parameters)                                                        \
    {                                                                                              \
        static const struct io_function only_half = {POSIX(name, READ)};                           \
        static const struct io_function second_half = {POSIX(name, READ), .is_second_half = true}; \
        IO_DECLARE_CALL(POSIX(name, WRITE));                                                       \
        bool counts = IO_IS_READY && io_begin(&call, to);                                          \
        ssize_t result = next_##symbol() arguments;                                                \
        if (counts)                                                                                \
            io_end(&call, result);                                                                 \
        if (!IO_IS_READY)                                                                          \
            return result;                                                                         \
        call.function = counts ? &second_half : &only_half;                                        \
        if (io_begin(&call, from))                                                                 \
            io_end(&call, result);                                                                 \
        return result;                                                                             \
    }

COPY(sendfile, (int to, int from, void *offset, size_t count), (to, from, offset, count), sendfile)
COPY(sendfile64, (int to, int from, void *offset, size_t count), (to, from, offset, count),
     sendfile)
COPY(copy_file_range, (int from, void *from_at, int to, void *to_at, size_t count, unsigned flags),
     (from, from_at, to, to_at, count, flags), copy_file_range)

ON_FILE(int, fsync, (int file), (file), fsync, SYNC)
ON_FILE(int, fdatasync, (int file), (file), fdatasync, SYNC)
ON_FILE(int, syncfs, (int file), (file), syncfs, SYNC)
ON_FILE(int, sync_file_range, (int file, off_t offset, off_t count, unsigned flags),
        (file, offset, count, flags), sync_file_range, SYNC)
IO_WRAP(int, msync, (void *start, size_t count, int flags), (start, count, flags),
        (flags & MS_SYNC) && io_begin_unnamed(&call), io_end(&call, 0), POSIX(msync, SYNC))

#define SEEK(symbol)                                                                               \
    OFTEN_ON_FILE(off_t, symbol, (int file, off_t offset, int whence), (file, offset, whence),     \
                  lseek, SEEK)

SEEK(lseek)
SEEK(lseek64)

/* Each has a twin for 64-bit offsets. */
#define ON_FILE_64(type, name, parameters, arguments, what)                                        \
    ON_FILE(type, name, parameters, arguments, name, what)                                         \
    ON_FILE(type, name##64, parameters, arguments, name, what)

ON_FILE_64(int, ftruncate, (int file, off_t length), (file, length), METADATA)
ON_FILE_64(int, fallocate, (int file, int mode, off_t offset, off_t count),
           (file, mode, offset, count), METADATA)
ON_FILE_64(int, posix_fallocate, (int file, off_t offset, off_t count), (file, offset, count),
           METADATA)
ON_FILE(int, fchmod, (int file, mode_t mode), (file, mode), fchmod, METADATA)
ON_FILE(int, __fxstat, (int version, int file, void *status), (version, file, status), fstat,
        METADATA)
ON_FILE(int, __fxstat64, (int version, int file, void *status), (version, file, status), fstat,
        METADATA)

/* A name that libc lacks is not exported, or a program could be linked against ours. */
#if __GLIBC_PREREQ(2, 33)
ON_FILE_64(int, fstat, (int file, void *status), (file, status), METADATA)
#endif

#define READ_FOLDER(symbol)                                                                        \
    IO_WRAP(void *, symbol, (DIR * folder), (folder), io_begin(&call, dirfd(folder)),              \
            io_end(&call, 0), POSIX(readdir, METADATA))

READ_FOLDER(readdir)
READ_FOLDER(readdir64)

/* Another thread may get the number as soon as it is closed. */
static bool begin_close(struct io_call *call, int file)
{
    bool counts = io_begin(call, file);
    io_descriptors_forget(file, file);
    return counts;
}

IO_WRAP(int, close, (int file), (file), begin_close(&call, file), io_end(&call, 0),
        POSIX(close, CLOSE))
IO_WRAP(int, closedir, (DIR * folder), (folder), folder &&begin_close(&call, dirfd(folder)),
        io_end(&call, 0), POSIX(closedir, CLOSE))

/* The rest are no I/O, and are only followed. */

#if __GLIBC_PREREQ(2, 34)
IO_WRAPPER(void, closefrom, (int first))
{
    io_before_closing(first > 0 ? first : 0, INT_MAX);
    next_closefrom()(first);
}

IO_WRAPPER(int, close_range, (unsigned first, unsigned last, int flags))
{
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        io_before_closing(first, last);
    return next_close_range()(first, last, flags);
}
#endif

static int note_copy(int file, int copy)
{
    if (io_is_on)
        io_descriptor_copied(file, copy);
    return copy;
}

IO_WRAPPER(int, dup, (int file))
{
    return note_copy(file, IN_PROGRAMS_TURN(next_dup()(file)));
}

IO_WRAPPER(int, dup2, (int file, int copy))
{
    return note_copy(file, IN_PROGRAMS_TURN(next_dup2()(file, copy)));
}

IO_WRAPPER(int, dup3, (int file, int copy, int flags))
{
    return note_copy(file, IN_PROGRAMS_TURN(next_dup3()(file, copy, flags)));
}

/* libc, too, reads one word whether or not it was passed. */
#define CONTROL(symbol)                                                                            \
    IO_WRAPPER(int, symbol, (int file, int command, ...))                                          \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, command);                                                                   \
        void *word = va_arg(rest, void *);                                                         \
        va_end(rest);                                                                              \
        if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)                                      \
            return note_copy(file, IN_PROGRAMS_TURN(next_##symbol()(file, command, word)));        \
        uint64_t for_mpi_ticks = mpi_file_system_enter();                                          \
        int result = next_##symbol()(file, command, word);                                         \
        mpi_file_system_leave(for_mpi_ticks);                                                      \
        return result;                                                                             \
    }

CONTROL(fcntl)
CONTROL(fcntl64)

/* These are no file I/O, and only take their turn. */
#define MAKE(symbol, parameters, arguments)                                                        \
    IO_WRAPPER(int, symbol, parameters)                                                            \
    {                                                                                              \
        return IN_PROGRAMS_TURN(next_##symbol() arguments);                                        \
    }

MAKE(pipe, (int *ends), (ends))
MAKE(pipe2, (int *ends, int flags), (ends, flags))
MAKE(socket, (int domain, int type, int protocol), (domain, type, protocol))
MAKE(socketpair, (int domain, int type, int protocol, int *ends), (domain, type, protocol, ends))
// NOLINTEND(bugprone-macro-parentheses)
