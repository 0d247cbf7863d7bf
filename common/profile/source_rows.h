/* What a source tells the code that reads, checks and sums profiles. The source NAME defines
 * NAME_rows. In its folder, rows.h has the structures of its rows and records, kinds.h lists them,
 * and source_rows.c has their schemas and readers. */
#ifndef MPIPROF_PROFILE_SOURCE_ROWS_H
#define MPIPROF_PROFILE_SOURCE_ROWS_H

#include "common/profile/state/state_reader.h"

/* A reader may rely on a whole, aligned record whose texts end, but on none of its values. */
struct record_type {
    enum record_kind kind;
    size_t bytes;
    void (*read)(struct state_reader *reader, const void *record); /* adds rows; may be NULL */
};

/* A private copy of the state of a process that had not finished. */
struct unfinished_state {
    struct block **blocks;
    size_t block_count;
    const struct process_record *process;
    uint64_t end_ticks;
};

struct listed_ranks;

/* Any of the functions may be NULL. */
struct source_rows {
    struct record_type records[8]; /* in the order of reading */

    /* Runs before any source's records are read. */
    void (*prepare_reader)(struct state_reader *reader);
    /* Runs after all have been, when the thread state rows are final. */
    void (*finish_reader)(struct state_reader *reader);
    /* Ends what was in progress, before the records are read. False when out of memory. */
    bool (*end_run)(const struct unfinished_state *state);

    /* Keeps what folding would lose, in a normalized profile. */
    void (*before_fold)(struct profile *part, const struct listed_ranks *listed);
    /* Adds up rows that grow in number with the job, in a normalized part of it. */
    void (*bound)(struct profile *part);
    /* The first contradiction in the source's rows, as a clause; or NULL. */
    const char *(*check)(const struct profile *profile);
    /* Drops the rows that would mislead in the profile of one rank or thread. */
    void (*trim_selection)(struct profile *part);
    /* Why a run cannot be added to a sum of earlier ones, as a clause; or NULL. */
    const char *(*obstacle_to_sum)(const struct profile *sum, const struct profile *run);
    /* Drops from either the rows that may not be added. Only `run` is normalized. */
    void (*prepare_sum)(struct profile *sum, struct profile *run);
};

#endif
