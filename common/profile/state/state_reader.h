/* What the readers of the different kinds of record share. */
#ifndef MPIPROF_PROFILE_STATE_READER_H
#define MPIPROF_PROFILE_STATE_READER_H

#include "common/profile/profile.h"
#include "common/profile/records.h"

struct state_reader {
    struct profile *profile;
    const struct block *const *blocks;
    size_t block_count;
    const struct process_record *process;
    int64_t thread;       /* that owns the record that is being read, as rows number it */
    const void *kept[16]; /* records that a source needs again; all NULL as it starts */
    /* Thread state rows of named regions. In the end, they are taken out of the threads' totals. */
    struct row_set region_states;
    struct bins_copy *bins; /* the timeline's, which wait for the final thread state rows */

    /* The numbers that rows give to threads, by their records' numbers. May be NULL. */
    uint32_t *thread_numbers;
    size_t thread_count;
    struct table threads;       /* thread records, by the number in rows plus one */
    struct table other_threads; /* of threads with no record: the number in rows plus one */
    struct table path_ends;     /* by owner */
    struct table modules;       /* what rows call each module, by its number */
};

static inline int64_t reader_thread_number(const struct state_reader *reader, uint32_t recorded)
{
    return recorded < reader->thread_count ? reader->thread_numbers[recorded] : recorded;
}

static inline int64_t reader_ns(const struct state_reader *reader, uint64_t ticks)
{
    return clock_ticks_to_ns(ticks, reader->process->first_mark, reader->process->last_mark);
}

/* Of the record that is being read. NULL if the state lacks it. */
static inline const struct thread_record *reader_thread_record(const struct state_reader *reader)
{
    return table_find(&reader->threads, (uint64_t)reader->thread + 1);
}

/* A record has 0 for no named region. */
static inline int64_t known_region(uint64_t region)
{
    return region ? (int64_t)region : UNKNOWN;
}

/* A record's empty text is an unknown one. */
static inline const char *known_text(const char *text)
{
    return text[0] ? text : NULL;
}

/* Gives a place as rows spell it. */
static inline void reader_resolve(const struct state_reader *reader, struct place place,
                                  const char **module, int64_t *offset)
{
    *module = table_find(&reader->modules, place.module);
    *offset = *module ? (int64_t)place.offset : UNKNOWN;
}

#endif
