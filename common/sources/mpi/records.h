/* The records in which a thread counts its use of MPI. */
#ifndef MPIPROF_SOURCES_MPI_RECORDS_H
#define MPIPROF_SOURCES_MPI_RECORDS_H

#include "common/profile/records.h"

enum direction { SENT, RECEIVED, DIRECTION_COUNT };

/* Bar 0 counts empty messages, and bar n those of 2^(n-1) bytes and up. The last has no end. */
enum { SIZE_BARS = 44 };

/* What the estimate of a site's skipped calls rests on; see libmpiprof/backend/untimed.h. */
enum run_length { RUN_SHORT, RUN_MEDIUM, RUN_LONG, RUN_LENGTH_COUNT };

struct run_totals {
    uint64_t priced_ticks;  /* by the timed calls */
    uint64_t sampled_ticks; /* by the coarse clock */
    uint64_t added_ticks;   /* of the difference */
};

struct untimed_calls {
    uint64_t price_ticks;
    uint64_t coarse_at_start;  /* of the current run */
    uint64_t undecided_ticks;  /* in medium runs, since the last that had a step */
    uint64_t unreported_ticks; /* added to the site since its last run ended */
    struct run_totals totals[RUN_LENGTH_COUNT];
    uint8_t has_step; /* a call of the current run had one, which is yet to be counted */
    uint8_t last_length;
};

struct mpi_site_record {
    alignas(CACHE_LINE_BYTES) struct site_label label;
    struct timing timing;
    uint64_t bytes[DIRECTION_COUNT];
    uint64_t long_call_ticks; /* from which a call gets a wait record */
    uint64_t calls_at_miss;   /* at the last timed poll that found nothing; 0 if there was none */
    struct sampled_timing sampled_timing;
    uint64_t calls_with_stack; /* that have been put with the stack they came by */
    uint64_t messages[SIZE_BARS];
    uint64_t named_region;
    uint64_t identity;    /* the address that the record has in its process */
    uint64_t large_count; /* from which a nonblocking start is timed; 0 before the first */
    struct untimed_calls untimed;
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
    uint64_t calls;
    uint64_t ticks;
    uint64_t min_ticks;
    uint64_t between_ticks;
    uint64_t bytes;
};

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
    char path[964];
};

#endif
