/* What the readers of the different kinds of record share. */
#ifndef MPIPROF_PROFILE_STATE_READER_H
#define MPIPROF_PROFILE_STATE_READER_H

#include "common/profile/profile.h"
#include "common/profile/records.h"
#include "common/profile/rows/counter_rows.h"
#include "common/profile/state/openmp_numbers.h"

struct state_reader {
    struct profile *profile;
    const struct process_record *process;
    const struct heap_record *heap;
    const struct counter_record *counters[MOST_COUNTERS];
    struct table path_ends; /* by owner */
    struct table modules;   /* what rows call each module, by its number */
    struct table threads;   /* thread records, by the numbers that they are shown under, plus one */
    int64_t thread;         /* the owner of the record that is being read */
    struct thread_numbers numbers;
    struct table other_threads; /* the numbers that they are shown under, plus one */
    uint32_t sample_epoch;
};

static inline int64_t reader_ns(const struct state_reader *reader, uint64_t ticks)
{
    return clock_ticks_to_ns(ticks, reader->process->first_mark, reader->process->last_mark);
}

/* Of the record that is being read. NULL if the state lacks it. */
static inline const struct thread_record *reader_thread_record(const struct state_reader *reader)
{
    return table_find(&reader->threads, (uint64_t)reader->thread + 1);
}

/* A record's empty text is an unknown one. */
static inline const char *known_text(const char *text)
{
    return text[0] ? text : NULL;
}

void reader_resolve(const struct state_reader *reader, struct place place, const char **module,
                    int64_t *offset);

void read_last_call(struct state_reader *reader, const struct thread_record *thread,
                    int64_t number);

void read_process(struct state_reader *reader, const void *record);
void read_source(struct state_reader *reader, const void *record);
void read_path_end(struct state_reader *reader, const void *record);
void read_module(struct state_reader *reader, const void *record);
void read_thread(struct state_reader *reader, const void *record);
void read_mpi_site(struct state_reader *reader, const void *record);
void read_mpi_wait(struct state_reader *reader, const void *record);
void read_mpi_pair(struct state_reader *reader, const void *record);
void read_mpi_communicator(struct state_reader *reader, const void *record);
void read_mpi_file(struct state_reader *reader, const void *record);
void read_membership(struct state_reader *reader, const void *record);
void read_call_arc(struct state_reader *reader, const void *record);
void read_construct(struct state_reader *reader, const void *record);
void read_holder(struct state_reader *reader, const void *record);
void read_openmp_thread(struct state_reader *reader, const void *record);
void read_sampling(struct state_reader *reader, const void *record);
void read_other_thread(struct state_reader *reader, const void *record);
void read_frame(struct state_reader *reader, const void *record);
void read_sample(struct state_reader *reader, const void *record);
void read_mpi_caller(struct state_reader *reader, const void *record);
void read_named_path(struct state_reader *reader, const void *record);
void read_named_region(struct state_reader *reader, const void *record);

#endif
