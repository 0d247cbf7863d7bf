/* The records in which a thread counts its use of MPI. */
#ifndef MPIPROF_PROFILE_MPI_RECORDS_H
#define MPIPROF_PROFILE_MPI_RECORDS_H

#include "common/profile/records.h"

enum direction { SENT, RECEIVED, DIRECTION_COUNT };

/* Bar 0 counts empty messages, and bar n those of 2^(n-1) bytes and up. The last has no end. */
enum { SIZE_BARS = 44 };

struct mpi_site_record {
    alignas(CACHE_LINE_BYTES) struct site_label label;
    struct timing timing;
    uint64_t bytes[DIRECTION_COUNT];
    struct pacing pacing;
    uint64_t calls_with_stack; /* that have been put with the stack they came by */
    uint64_t messages[SIZE_BARS];
    uint64_t identity; /* the address that the record has in its process */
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

struct membership_record {
    uint64_t communicator; /* as a partner; 0 once it is freed */
    int64_t size;
    uint64_t collectives; /* begun on it */
};

struct mpi_file_record {
    struct traffic traffic;
    uint32_t direction;
    char path[964];
};

#endif
