/* A thread's records of sites and files. All functions keep errno, and are async-signal-safe. */
#ifndef MPIPROF_SOURCES_IO_ACCOUNTS_H
#define MPIPROF_SOURCES_IO_ACCOUNTS_H

#include "common/core/site.h"
#include "common/sources/io/calls.h"
#include "common/sources/io/names.h"

/* The records that a site last used for a descriptor or stream: see quick.h. */
struct io_recent {
    alignas(CACHE_LINE_BYTES) uint64_t key;
    uintptr_t subject;
    struct io_site_record *site;
    struct io_file_record *file;
    struct io_descriptor *descriptor;
    uint32_t file_number;
    uint64_t until_ticks; /* then the general way asks whether the descriptor needs a check */
};

enum { IO_RECENT_BITS = 7 };

struct io_accounts {
    struct io_recent recent[1 << IO_RECENT_BITS];
    struct table sites; /* by io_site_key() */
    struct table files; /* by number */
    struct table steps; /* for io_caller_of() */
    struct thread *thread;
    struct ledger *ledger;

    /* The timed call that is open. It is kept here, as it may be left without returning. */
    struct io_site_record *timed_site; /* NULL if there is none */
    struct io_file_record *timed_file;
    enum thread_state outer_state;

    bool is_in_traced_call;
    uint32_t thread_number;
    struct block *site_block, *file_block;
    char path[IO_PATH_BYTES]; /* room to work in, since the stack may be small */
};

ALWAYS_INLINE uint64_t io_site_key(const struct io_function *function, uintptr_t address,
                                   uint64_t named_region)
{
    uint16_t id = (uint16_t)((uintptr_t)function / alignof(struct io_function));
    return site_key(id, (const void *)address) ^ named_region;
}

/* Gives an attached thread its accounts. NULL when out of memory. */
struct io_accounts *io_accounts_open(struct thread *thread);

/* For a call that is not from a known site of its own. NULL if it is not the program's, or when
 * out of memory. */
struct io_site_record *io_accounts_find_site(struct io_accounts *accounts,
                                             const struct io_call *call, uint64_t named_region);

/* NULL when out of memory. */
struct io_file_record *io_accounts_add_file(struct io_accounts *accounts, uint32_t number);

ALWAYS_INLINE struct io_file_record *io_accounts_file(struct io_accounts *accounts, uint32_t number)
{
    struct io_file_record *file = table_find(&accounts->files, number);
    return LIKELY(file) ? file : io_accounts_add_file(accounts, number);
}

/* Runs the work with accounts that belong to no thread, and have no ledger. They are for calls that
 * may not use their thread's, and are read as the first thread's. Slow. */
void io_accounts_share(void (*work)(struct io_accounts *accounts, void *argument), void *argument);

/* As the process starts to record. */
void io_accounts_forget(void);

#endif
