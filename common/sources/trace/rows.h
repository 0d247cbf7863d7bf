/* What a profile says of its trace, and the records in which a process keeps its latest events. */
#ifndef MPIPROF_SOURCES_TRACE_ROWS_H
#define MPIPROF_SOURCES_TRACE_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"
#include "common/sources/trace/format.h"

#define TRACE_SOURCE "trace"

/* One rank's file. An event is a call, an OpenMP construct or a visit to a named region. */
struct trace_row {
    int64_t rank;
    wide_int fingerprint; /* as in the file, so that another run's is not taken for it */
    int64_t limit_bytes;  /* of the whole job */
    wide_int bytes;
    wide_int events; /* that were kept */
    wide_int dropped_events;
    wide_int dropped_samples;
    /* All that was dropped lies within this stretch of the job's axis. */
    int64_t dropped_from_ns, dropped_to_ns;
    const char *problem; /* with the disk, if that and not the limit is why */
};

enum trace_site_kind { TRACED_MPI, TRACED_OPENMP, TRACED_IO, TRACED_REGION, TRACED_KIND_COUNT };

extern const char *const trace_kind_names[TRACED_KIND_COUNT] CORE_SYMBOL(trace_kind_names);

/* What events refer to by number. */
struct trace_site_row {
    int64_t site; /* a 53-bit hash of the rest */
    const char *kind;
    const char *name; /* unknown for a named region */
    const char *module;
    int64_t offset;
    int64_t region;
};

/* For a thread whose blocks have another number than its rows. */
struct trace_thread_row {
    int64_t rank;
    int64_t recorded;
    int64_t reported;
};

/* One of a thread's last events, in a job that had not finished. */
struct last_event_row {
    int64_t rank;
    int64_t thread;
    int64_t position; /* the latest to begin has the highest */
    int64_t site;
    int64_t start_ns; /* unknown if that was before MPI's init had ended */
    int64_t time_ns;
    int64_t is_open;
    int64_t calls;
    int64_t to, from; /* world ranks, of its first message each way */
    int64_t any_source;
    int64_t tag;
    int64_t bytes;
};

/* One for the process. */
struct trace_record {
    uint64_t fingerprint;
    uint64_t limit_bytes; /* of the job */
    uint64_t share_bytes; /* of this rank */
    uint64_t slot_count;
    uint64_t torn_slot, torn_count;
    uint64_t slot_events; /* in all the slots */
    struct trace_losses {
        uint64_t events, samples;
        uint64_t from_ticks, to_ticks;
    } lost;
    uint32_t epoch;
    int32_t error_number;
    char path[3800]; /* of the file that holds the slots; "" until there is one */
};

struct trace_site_record {
    struct site_label label;
    uint64_t number;
    uint64_t kind;
    uint64_t region;
};

/* A block that is yet to go to a slot. It is free if it has no words. */
struct trace_buffer_record {
    uint64_t next; /* the address of the one that is filled after it */
    struct trace_block block;
};
_Static_assert(sizeof(struct trace_buffer_record) <= sizeof((struct block *)0)->records,
               "it must fit in a block of the state");

#endif
