/* The wrappers of calls on paths. Parameters that are only passed on have loose types. */
#include "common/entry/io/wrapper.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FINISH_OPEN(symbol, arguments, begin, name)                                                \
    IO_DECLARE_CALL(POSIX(name, OPEN));                                                            \
    bool counts = IO_IS_READY && (begin);                                                          \
    uint64_t for_mpi_ticks = counts ? 0 : mpi_file_system_enter();                                 \
    int result = IN_PROGRAMS_TURN(next_##symbol() arguments);                                      \
    mpi_file_system_leave(for_mpi_ticks);                                                          \
    io_finish_open(&call, counts, path, result, NULL);                                             \
    return result

#define BEGIN_OPEN(folder) io_begin_path(&call, folder, path, (flags & O_ACCMODE) != O_RDONLY)

#define OPEN(symbol, parameters, arguments, folder, name)                                          \
    IO_WRAPPER(int, symbol, parameters)                                                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                     \
        mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                                         \
        va_end(rest);                                                                              \
        FINISH_OPEN(symbol, arguments, BEGIN_OPEN(folder), name);                                  \
    }

#define OPEN_WITH(symbol, parameters, arguments, begin, name)                                      \
    IO_WRAPPER(int, symbol, parameters)                                                            \
    {                                                                                              \
        FINISH_OPEN(symbol, arguments, begin, name);                                               \
    }

/* The name is made up inside the call. */
#define OPEN_TEMPORARY(symbol, parameters, arguments, name)                                        \
    OPEN_WITH(symbol, parameters, arguments, io_begin_unnamed(&call), name)

/* `bits` is 64, or nothing. */
#define OPENS(bits)                                                                                \
    OPEN(open##bits, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD, open)      \
    OPEN(openat##bits, (int folder, const char *path, int flags, ...),                             \
         (folder, path, flags, mode), folder, openat)                                              \
    OPEN_WITH(__open##bits##_2, (const char *path, int flags), (path, flags),                      \
              BEGIN_OPEN(AT_FDCWD), open)                                                          \
    OPEN_WITH(__openat##bits##_2, (int folder, const char *path, int flags),                       \
              (folder, path, flags), BEGIN_OPEN(folder), openat)                                   \
    OPEN_WITH(creat##bits, (const char *path, mode_t mode), (path, mode),                          \
              io_begin_path(&call, AT_FDCWD, path, true), creat)                                   \
    OPEN_TEMPORARY(mkstemp##bits, (char *path), (path), mkstemp)                                   \
    OPEN_TEMPORARY(mkostemp##bits, (char *path, int flags), (path, flags), mkostemp)               \
    OPEN_TEMPORARY(mkstemps##bits, (char *path, int ending), (path, ending), mkstemps)             \
    OPEN_TEMPORARY(mkostemps##bits, (char *path, int ending, int flags), (path, ending, flags),    \
                   mkostemps)

OPENS()
OPENS(64)

IO_WRAPPER(DIR *, opendir, (const char *path))
{
    IO_DECLARE_CALL(POSIX(opendir, OPEN));
    bool counts = IO_IS_READY && io_begin_path(&call, AT_FDCWD, path, false);
    DIR *result = IN_PROGRAMS_TURN(next_opendir()(path));
    io_finish_open(&call, counts, path, result ? dirfd(result) : -1, NULL);
    return result;
}

#define AT(type, symbol, parameters, arguments, folder, name)                                      \
    IO_WRAP(type, symbol, parameters, arguments, io_begin_path(&call, folder, path, false),        \
            io_end(&call, 0), POSIX(name, METADATA))
#define ON_PATH(symbol, parameters, arguments, name)                                               \
    AT(int, symbol, parameters, arguments, AT_FDCWD, name)
#define IN_FOLDER(symbol, parameters, arguments, name)                                             \
    AT(int, symbol, parameters, arguments, folder, name)

/* Before glibc 2.33, a program called the first of these sets in place of the second. */
#define OLD_STATS(bits)                                                                            \
    ON_PATH(__xstat##bits, (int version, const char *path, void *status), (version, path, status), \
            stat)                                                                                  \
    ON_PATH(__lxstat##bits, (int version, const char *path, void *status),                         \
            (version, path, status), lstat)                                                        \
    IN_FOLDER(__fxstatat##bits,                                                                    \
              (int version, int folder, const char *path, void *status, int flags),                \
              (version, folder, path, status, flags), fstatat)
#define STATS(bits)                                                                                \
    ON_PATH(stat##bits, (const char *path, void *status), (path, status), stat)                    \
    ON_PATH(lstat##bits, (const char *path, void *status), (path, status), lstat)                  \
    IN_FOLDER(fstatat##bits, (int folder, const char *path, void *status, int flags),              \
              (folder, path, status, flags), fstatat)

OLD_STATS()
OLD_STATS(64)
#if __GLIBC_PREREQ(2, 33)
STATS()
STATS(64)
#endif
IN_FOLDER(statx, (int folder, const char *path, int flags, unsigned mask, void *status),
          (folder, path, flags, mask, status), statx)

IO_WRAPPER(int, access, (const char *path, int mode))
{
    IO_DECLARE_CALL(POSIX(access, METADATA));
    /* The profiler makes this call as it starts. */
    if (surroundings_depth) {
        io_wrappers_are_reached = true;
        io_find_every_next();
    }
    IO_RETURN(int, next_access()(path, mode), io_begin_path(&call, AT_FDCWD, path, false),
              io_end(&call, 0));
}

IN_FOLDER(faccessat, (int folder, const char *path, int mode, int flags),
          (folder, path, mode, flags), faccessat)
ON_PATH(truncate, (const char *path, off_t length), (path, length), truncate)
ON_PATH(truncate64, (const char *path, off_t length), (path, length), truncate)
ON_PATH(chmod, (const char *path, mode_t mode), (path, mode), chmod)
ON_PATH(mkdir, (const char *path, mode_t mode), (path, mode), mkdir)
IN_FOLDER(mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode), mkdirat)
ON_PATH(rmdir, (const char *path), (path), rmdir)
ON_PATH(remove, (const char *path), (path), remove)
ON_PATH(unlink, (const char *path), (path), unlink)
IN_FOLDER(unlinkat, (int folder, const char *path, int flags), (folder, path, flags), unlinkat)
AT(ssize_t, readlink, (const char *path, char *text, size_t room), (path, text, room), AT_FDCWD,
   readlink)

/* A renaming counts for the old name, and a link for the new. link() is left out, like sync(),
 * since a library may well have something else of that name. */
ON_PATH(rename, (const char *path, const char *to), (path, to), rename)
IN_FOLDER(renameat, (int folder, const char *path, int to_folder, const char *to),
          (folder, path, to_folder, to), renameat)
IN_FOLDER(renameat2, (int folder, const char *path, int to_folder, const char *to, unsigned flags),
          (folder, path, to_folder, to, flags), renameat2)
IN_FOLDER(linkat, (int target_folder, const char *target, int folder, const char *path, int flags),
          (target_folder, target, folder, path, flags), linkat)
ON_PATH(symlink, (const char *target, const char *path), (target, path), symlink)
IN_FOLDER(symlinkat, (const char *target, int folder, const char *path), (target, folder, path),
          symlinkat)
// NOLINTEND(bugprone-macro-parentheses)
