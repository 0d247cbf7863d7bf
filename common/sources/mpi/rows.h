/* The rows that describe a job's use of MPI. */
#ifndef MPIPROF_SOURCES_MPI_ROWS_H
#define MPIPROF_SOURCES_MPI_ROWS_H

#include "common/base/hash.h"
#include "common/profile/records.h"
#include "common/profile/schema.h"
#include "common/sources/mpi/durations.h"

#include <string.h>

/* One thread's calls of one function from one place. A thread that only completed a receive
 * posted by another has a row with bytes and no calls. */
struct mpi_call_row {
    const char *name; /* "MPI_Send" */
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t thread;
    wide_int calls;
    wide_int timed_calls; /* fewer than calls: time_ns is an estimate */
    wide_int time_ns;
    int64_t min_ns; /* of one timed call */
    int64_t max_ns;
    wide_int bytes_sent; /* or written to a file */
    wide_int bytes_received;
    int64_t named_region; /* the innermost; unknown outside any */
};

/* One bar of a site's histogram of message sizes, over all ranks. A bar runs from least_bytes,
 * which is 0 or a power of two, to just under the next power of two. */
struct mpi_size_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t least_bytes;
    wide_int messages;
};

/* One rank's calls at a site that were long enough to have waited, with one partner and of one
 * size. A call that ended several requests is divided among them. A row with no calls and no time
 * says only that the rank took part. */
struct mpi_wait_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    const char *role; /* "send", "receive" or "collective" */
    /* "blocked", "spun" (polls in vain, with no work between them) or "polled" (any other poll) */
    const char *manner;
    int64_t peer;        /* for a collective, the first rank of its communicator */
    int64_t size;        /* of a collective's communicator */
    int64_t least_bytes; /* as in mpi_size_row, of the larger direction */
    wide_int calls;      /* that ended an operation */
    wide_int time_ns;
    int64_t min_ns;      /* of one blocked call */
    wide_int between_ns; /* between back-to-back polls; only version 1 has that as useful work */
    wide_int bytes;
    int64_t usual_ns; /* of a call of least_bytes, among the row's shortest; may be unknown */
};

/* Point-to-point messages between two ranks of MPI_COMM_WORLD, as the sender counted them. */
struct mpi_pair_row {
    int64_t from;
    int64_t to;
    wide_int messages;
    wide_int bytes;
};

/* One rank's communication on the communicators that share a name and a size. Those with no name
 * are told apart by the place that created them, which is unknown for those that have one. */
struct mpi_communicator_row {
    const char *name;
    int64_t size;
    const char *module;
    int64_t offset;
    int64_t rank;
    wide_int calls;
    wide_int time_ns; /* with the waits and tests for its requests */
    wide_int bytes_sent;
    wide_int bytes_received;
};

/* One rank's MPI-IO on one file. */
struct mpi_file_row {
    const char *path; /* as given to MPI_File_open; unknown for files past the limit */
    int64_t rank;
    wide_int reads;
    wide_int bytes_read;
    wide_int read_ns; /* with the waits and tests for its requests */
    wide_int writes;
    wide_int bytes_written;
    wide_int write_ns;
};

enum { MPI_FILE_PATH_BYTES = 964 };

/* Stands for a path, which may be NULL. It has 53 bits, and is not 0. */
static inline uint64_t mpi_file_number(const char *path)
{
    return hash_add(0, hash_bytes(path, path ? strnlen(path, MPI_FILE_PATH_BYTES - 1) : 0)) >> 11 |
           1;
}

/* One rank's collective calls of MPI-IO at a site, or its waits there for nonblocking ones. */
struct mpi_file_wait_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t rank;
    int64_t file; /* mpi_file_number() of the row whose time this is part of, if there is one */
    int64_t peer; /* the first of the ranks that opened the file */
    int64_t size; /* how many they are */
    int64_t min_ns;
    wide_int calls;
    wide_int time_ns;
    wide_int system_ns; /* of that, in the calls that the MPI made of the file system */
    wide_int lead_ns;   /* before the calls, since the thread's last call of MPI */
    wide_int bytes;
};

/* The rest say where each thread was, in a job that had not finished. */

/* A thread's latest MPI call, other than a query. */
struct last_call_row {
    int64_t rank;
    int64_t thread;
    const char *stance; /* "inside" it, "polling" it again and again in vain, or "after" it */
    const char *name;
    const char *module;
    int64_t offset;
    int64_t elapsed_ns; /* in that stance */
};

/* One thing that such a call waits for: a rank, or a collective on a communicator. With neither,
 * it is something that the profiler cannot name, or with `any_source` a message from anyone. */
struct awaited_row {
    int64_t rank;
    int64_t thread;
    int64_t peer;
    int64_t communicator;
    int64_t any_source;
};

/* A rank's part in a communicator that it has not freed. */
struct membership_row {
    int64_t communicator; /* a number that is the same on all its members */
    int64_t rank;
    int64_t size;
    int64_t collectives; /* that the rank has begun on it */
};

/* The records in which a thread counts its use of MPI. */

enum direction { SENT, RECEIVED, DIRECTION_COUNT };

/* Bar 0 counts empty messages, and bar n those of 2^(n-1) bytes and up. The last has no end. */
enum { SIZE_BARS = 44 };

static inline int64_t size_bar_least_bytes(int bar)
{
    return bar ? INT64_C(1) << (bar - 1) : 0;
}

struct mpi_site_record {
    alignas(CACHE_LINE_BYTES) struct site_label label;
    struct timing timing;
    uint64_t bytes[DIRECTION_COUNT];
    uint64_t long_call_ticks; /* from which a call gets a wait record */
    uint64_t point_ticks;     /* see samples/site_callers.h */
    uint64_t has_missed;      /* a timed poll has found nothing */
    uint64_t messages[SIZE_BARS];
    uint64_t named_region;
    uint64_t identity;    /* the address that the record has in its process */
    uint64_t large_count; /* from which a nonblocking start is timed; 0 before the first */
    struct sampled_timing sampled_timing;
    struct caller_sampling callers;
    uint64_t binned[4];  /* see timeline/items.h */
    uint64_t trace_word; /* its site word in a trace; 0 until it is needed */
};

/* What a call needs of other ranks. An exchange both sends and receives. */
enum wait_role {
    WAITS_FOR_NONE,
    WAITS_TO_SEND,
    WAITS_TO_EXCHANGE,
    WAITS_TO_RECEIVE,
    WAITS_FOR_ALL,
    WAIT_ROLE_COUNT
};

enum wait_manner { WAIT_BLOCKED, WAIT_SPUN, WAIT_POLLED, WAIT_MANNER_COUNT };

/* See struct mpi_wait_row. */
struct mpi_wait_record {
    struct site_label label;
    int32_t world_peer; /* negative if unknown */
    int32_t ranks;      /* 0 if unknown */
    uint8_t role;
    uint8_t manner;
    uint8_t size_bar;
    uint8_t first_power; /* of the durations */
    uint64_t calls;
    uint64_t ticks;
    uint64_t min_ticks;
    uint64_t bytes;
    uint64_t binned[3];         /* see timeline/items.h */
    struct durations durations; /* of blocked calls, as if each had the bar's least bytes */
};

/* NULL for a role that has no row. */
static inline const char *mpi_wait_role_name(const struct mpi_wait_record *wait)
{
    static const char *const roles[WAIT_ROLE_COUNT] = {
        [WAITS_TO_SEND] = "send", [WAITS_TO_RECEIVE] = "receive", [WAITS_FOR_ALL] = "collective"};
    return roles[wait->role % WAIT_ROLE_COUNT];
}

static inline const char *mpi_wait_manner_name(const struct mpi_wait_record *wait)
{
    static const char *const manners[WAIT_MANNER_COUNT] = {
        [WAIT_BLOCKED] = "blocked", [WAIT_SPUN] = "spun", [WAIT_POLLED] = "polled"};
    return manners[wait->manner % WAIT_MANNER_COUNT];
}

struct mpi_pair_record {
    uint64_t world_rank; /* of the receiver */
    uint64_t messages;
    uint64_t bytes;
};

/* What went through a communicator, or in one direction through a file. */
struct traffic {
    uint64_t calls;
    uint64_t ticks;
    uint64_t bytes[DIRECTION_COUNT];
};

struct mpi_communicator_record {
    struct traffic traffic;
    int64_t size;
    struct place created_at;
    char name[128];
};

/* In a line of its own, since threads that have a communicator each write these. */
struct membership_record {
    alignas(CACHE_LINE_BYTES) uint64_t communicator; /* as a partner; 0 once it is freed */
    int64_t size;
    uint64_t collectives; /* begun on it */
};

struct mpi_file_record {
    struct traffic traffic;
    uint32_t direction;
    char path[MPI_FILE_PATH_BYTES];
};

/* See struct mpi_file_wait_row. */
struct mpi_file_wait_record {
    struct site_label label;
    uint64_t file;      /* 0 for none */
    int32_t world_peer; /* negative if unknown */
    int32_t ranks;      /* 0 if unknown */
    struct file_wait_sums {
        uint64_t calls, ticks, min_ticks, system_ticks, lead_ticks, bytes;
    } sums;
};

#endif
