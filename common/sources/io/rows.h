/* The program's POSIX and stdio calls on files, as a profile and as a running thread keep them.
 *
 * Counts and bytes include the calls before the end of MPI's init. Their time is in before_init_ns
 * alone, so the other times are part of the measured time. */
#ifndef MPIPROF_SOURCES_IO_ROWS_H
#define MPIPROF_SOURCES_IO_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"

#include <string.h>

/* One thread's calls of one function from one place. Under a language's run-time library, the
 * place is where that was called. */
struct io_site_row {
    const char *name; /* "pwrite", also for pwrite64 */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    int64_t named_region; /* the innermost; unknown outside any */
    const char
        *operation;   /* "open", "close", "read", "write", "flush", "sync", "seek", "metadata" */
    int64_t buffered; /* 1 for stdio, where a small call is no system call */
    wide_int calls;
    wide_int timed_calls; /* fewer than calls: the times are estimates */
    wide_int time_ns;
    int64_t max_ns; /* of one call */
    wide_int bytes_read;
    wide_int bytes_written;
    wide_int calls_before_init; /* these two are parts of the figures above */
    wide_int bytes_before_init;
    wide_int before_init_ns;
    const char *path; /* two of its files, which differ if it had several; see io_site_path() */
    const char *other_path;
};

/* The one file, or folder of files, that all the row's calls were on. Otherwise NULL. */
static inline const char *io_site_path(const struct io_site_row *site)
{
    bool is_one = site->path && site->other_path && strcmp(site->path, site->other_path) == 0;
    return is_one ? site->path : NULL;
}

/* One bar of a site's histogram of sizes, over all ranks. As in struct mpi_size_row. */
struct io_size_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t least_bytes;
    wide_int calls;
};

/* In ROWS_IO_FILE_TOTALS, all the job's calls on one file. In ROWS_IO_FILES, one thread's, and
 * there only a rank's costliest files have rows of their own. Either kind adds up to all I/O. */
struct io_file_row {
    const char *path; /* absolute; unknown for calls on no one file, such as msync() */
    union {
        int64_t rank;
        int64_t first_rank; /* in the totals, which are no one rank's */
    };
    union {
        int64_t thread;
        int64_t first_thread;
    };
    wide_int opens;
    wide_int reads;
    wide_int writes;
    wide_int syncs;
    wide_int other_calls;
    wide_int bytes_read;
    wide_int bytes_written;
    wide_int time_ns; /* of all those calls */
    wide_int read_ns;
    wide_int write_ns; /* with fflush() */
    wide_int sync_ns;
    wide_int before_init_ns;
    /* Only in the totals, and unknown for a folder: how many ranks used it, and wrote to it. */
    int64_t ranks;
    wide_int writers;
};

/* A path that ends in a slash stands for the files under that folder which have no row. */
static inline bool io_path_is_folder(const char *path)
{
    return path && path[0] && path[strlen(path) - 1] == '/';
}

/* Of the folder around the first `length` bytes of a path, with its slash. "/" is its own. */
static inline size_t io_folder_length(const char *path, size_t length)
{
    length -= length > 1;
    while (length > 1 && path[length - 1] != '/')
        length--;
    return length;
}

enum io_operation {
    IO_OPEN,
    IO_CLOSE,
    IO_READ,
    IO_WRITE,
    IO_FLUSH,
    IO_SYNC,
    IO_SEEK,
    IO_METADATA,
    IO_OPERATION_COUNT
};

/* Paths, one after another, each with its terminator. A file's number is that of the record times
 * IO_NAMES_STRIDE, plus where its path starts. */
enum { IO_NAMES_STRIDE = 4096 };
struct io_names_record {
    uint32_t number; /* from 1 */
    char text[sizeof((struct block *)0)->records - sizeof(uint32_t)];
};

/* The number for calls on no one file. */
enum { IO_NO_FILE = 1 };

/* Bar 0 counts calls that moved nothing, and bar n those of 2^(n-1) bytes and up. */
enum { IO_SIZE_BARS = 33 };

struct io_site_record {
    struct site_label label;
    struct timing timing;
    uint64_t bytes_read;
    uint64_t bytes_written;
    uint64_t open_since_ticks; /* the start of a timed call that has not returned, or 0 */
    uint64_t point_ticks;      /* see samples/site_callers.h */
    uint32_t least_file, greatest_file;
    uint64_t sizes[IO_SIZE_BARS];
    struct sampled_timing sampled_timing;
    struct caller_sampling callers;
    uint64_t calls_before_init;
    uint64_t bytes_before_init;
    uint64_t before_init_ticks;
    uint64_t named_region;
    uint64_t binned[4]; /* see timeline/items.h */
    uint8_t operation;
    uint8_t is_buffered;
};

/* Of a call that had not returned when the run ended. */
static inline uint64_t io_open_ticks(const struct process_record *process, uint64_t since_ticks)
{
    return since_ticks
               ? excess_u64(process->run_end_ticks, max_u64(since_ticks, process->run_start_ticks))
               : 0;
}

struct io_file_record {
    uint32_t file;
    uint32_t open_operation;
    uint64_t open_since_ticks; /* as in a site */
    uint64_t bytes_read;
    uint64_t bytes_written;
    uint64_t calls[IO_OPERATION_COUNT];
    uint64_t ticks[IO_OPERATION_COUNT];
    uint64_t before_init_ticks;
};

#endif
