/* The threads that the profiler knows, and the records that each keeps. A thread is "attached", and
 * gets a ledger, at its first use of MPI, OpenMP or the API.
 *
 * A thread that exits leaves its records to the next new thread of the same role, so that memory
 * follows the number of threads alive at once. */
#ifndef MPIPROF_CORE_THREAD_H
#define MPIPROF_CORE_THREAD_H

#include "common/base/table.h"
#include "common/core/free_list.h"
#include "common/core/kernel/usage.h"

#include <pthread.h>

struct thread {
    struct thread_record *record;
    struct table records[RECORD_KIND_COUNT]; /* by a key of the caller's choice */
    struct table_entry last_found[RECORD_KIND_COUNT];
    uint64_t random;
    uint64_t named_region; /* the id of the one that it is in, or 0 */
    void *source_data[LISTED_SOURCE_COUNT];

    /* The rest belongs to thread.c. */
    struct block *open_blocks[RECORD_KIND_COUNT];
    struct thread *next;
    struct free_link free_link;
    bool alive;
    struct kernel_thread kernel;
    pthread_t handle;
    struct usage usage_accounted;
};

/* A pointer that the source NAME may keep for the thread. It starts as NULL. */
#define SOURCE_DATA(thread, name) ((thread)->source_data[name##_INDEX])

/* NULL until the thread is attached, and in the child of a fork. */
extern FAST_THREAD_LOCAL struct thread *this_thread CORE_SYMBOL(this_thread);

/* Returns this_thread, attaching the thread first if need be; a main thread gets ROLE_MAIN
 * whatever is asked, and only ROLE_OTHER gives way to a later role. An OpenMP worker starts idle,
 * and any other in useful work. NULL if the process is not recording. Keeps errno. */
struct thread *thread_attach(enum thread_role role) CORE_SYMBOL(thread_attach);

/* For keys that tend to repeat: the last that was found needs no probe. NULL if it is absent. */
ALWAYS_INLINE void *thread_find_record(struct thread *thread, enum record_kind kind, uint64_t key)
{
    struct table_entry *last = &thread->last_found[kind];
    if (UNLIKELY(last->key != key))
        *last = *table_probe(&thread->records[kind], key);
    return last->value;
}

/* Adds a zeroed record under a new, non-zero key. Owner only. NULL when out of memory, which the
 * report then states. Keeps errno. */
COLD void *thread_add_record(struct thread *thread, enum record_kind kind, uint64_t key,
                             size_t record_bytes) CORE_SYMBOL(thread_add_record);

/* For the process's life cycle. */
bool threads_open(void);
void threads_begin_run(uint64_t now_ticks);
void threads_end_run(uint64_t now_ticks);
void threads_detach_child(void);

/* Whether what the kernel counts from now on is added to the threads' usage. */
void threads_count_usage(bool counts);

/* For a monitor thread: keeps the time off the CPU up to date in the ledgers that have not switched
 * lately, so that the state file has it. Takes no lock and allocates nothing. */
void threads_check_off_cpu(void);

/* The list of all threads, through `next`. It only ever grows at its head. */
struct thread *threads_first(void) CORE_SYMBOL(threads_first);

/* In the child of a fork that starts afresh. */
void threads_forget(void);

#endif
