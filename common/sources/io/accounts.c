#include "common/sources/io/accounts.h"

#include "common/base/text.h"
#include "common/core/source_status.h"
#include "common/core/state_file.h"
#include "common/sources/io/callers.h"
#include "common/sources/io/mapped_table.h"
#include "common/sources/io/slow_work.h"
#include "common/sources/openmp/source.h"

static struct {
    pthread_mutex_t lock;
    struct io_accounts *accounts;
} shared;

static struct io_accounts *new_accounts(void)
{
    struct io_accounts *accounts = memory_map(sizeof *accounts);
    if (accounts) {
        table_init(&accounts->sites);
        table_init(&accounts->files);
        table_init(&accounts->steps);
    }
    return accounts;
}

struct io_accounts *io_accounts_open(struct thread *thread)
{
    struct io_accounts *accounts = new_accounts();
    if (accounts) {
        accounts->thread = thread;
        accounts->ledger = &thread->record->ledger;
        accounts->thread_number = thread->record->number;
    }
    SOURCE_DATA(thread, io) = accounts;
    return accounts;
}

struct site_addition {
    struct io_accounts *accounts;
    const struct io_function *function;
    uint64_t key, named_region;
    uintptr_t return_address; /* or 0, for the place below */
    struct place place;
    struct io_site_record *site;
};

static void add_site(void *argument)
{
    struct site_addition *addition = argument;
    struct io_accounts *accounts = addition->accounts;
    struct io_site_record *site = state_file_add_record(&accounts->site_block, RECORD_IO_SITE,
                                                        sizeof *site, accounts->thread_number);
    if (!site || !mapped_table_put(&accounts->sites, addition->key, site)) {
        source_note_lack_of_memory();
        return;
    }
    if (accounts->sites.count > MOST_SITES)
        source_note("sites", SOURCE_TRUNCATED, TOO_MANY_SITES);
    site->label.place =
        addition->return_address ? io_place_of(addition->return_address) : addition->place;
    site->named_region = addition->named_region;
    site->operation = addition->function->operation;
    site->is_buffered = addition->function->is_buffered;
    text_copy(site->label.name, sizeof site->label.name, addition->function->name);
    addition->site = site;
}

static COLD struct io_site_record *site_for(struct io_accounts *accounts,
                                            const struct io_function *function, uintptr_t caller,
                                            uint64_t named_region)
{
    enum { MODULE_SHIFT = 34 };
    struct site_addition addition = {accounts, function, 0, named_region, .return_address = caller};
    if (caller == IO_CALLER_PARALLEL_BODY) {
        addition.return_address = 0;
        addition.place = openmp_context_now().region;
        /* No code has such an address. */
        caller = UINT64_C(1) << (SITE_ADDRESS_BITS - 1) |
                 (uint64_t)addition.place.module << MODULE_SHIFT | addition.place.offset;
    }
    addition.key = io_site_key(function, caller, named_region);
    addition.site = table_find(&accounts->sites, addition.key);
    if (!addition.site && accounts->sites.count >= MOST_SITES) {
        addition = (struct site_addition){accounts, function, .key = io_site_key(function, 1, 0)};
        addition.site = table_find(&accounts->sites, addition.key);
    }
    if (!addition.site)
        io_run_slowly(add_site, &addition);
    return addition.site;
}

struct io_site_record *io_accounts_find_site(struct io_accounts *accounts,
                                             const struct io_call *call, uint64_t named_region)
{
    uintptr_t caller = io_caller_of(call, &accounts->steps);
    if (caller == IO_CALLER_NOT_PROGRAM)
        return NULL;
    struct io_site_record *site =
        caller == IO_CALLER_PARALLEL_BODY
            ? NULL
            : table_find(&accounts->sites, io_site_key(call->function, caller, named_region));
    return LIKELY(site) ? site : site_for(accounts, call->function, caller, named_region);
}

struct file_addition {
    struct io_accounts *accounts;
    uint32_t number;
};

static void add_file(void *argument)
{
    const struct file_addition *addition = argument;
    struct io_accounts *accounts = addition->accounts;
    struct io_file_record *file = state_file_add_record(&accounts->file_block, RECORD_IO_FILE,
                                                        sizeof *file, accounts->thread_number);
    if (file && mapped_table_put(&accounts->files, addition->number, file))
        file->file = addition->number;
    else
        source_note_lack_of_memory();
}

struct io_file_record *io_accounts_add_file(struct io_accounts *accounts, uint32_t number)
{
    io_run_slowly(add_file, &(struct file_addition){accounts, number});
    return table_find(&accounts->files, number);
}

struct shared_work {
    void (*work)(struct io_accounts *accounts, void *argument);
    void *argument;
};

static void run_shared(void *argument)
{
    const struct shared_work *task = argument;
    pthread_mutex_lock(&shared.lock);
    if (!shared.accounts)
        shared.accounts = new_accounts();
    if (shared.accounts)
        task->work(shared.accounts, task->argument);
    pthread_mutex_unlock(&shared.lock);
}

void io_accounts_share(void (*work)(struct io_accounts *accounts, void *argument), void *argument)
{
    io_run_slowly(run_shared, &(struct shared_work){work, argument});
}

void io_accounts_forget(void)
{
    pthread_mutex_init(&shared.lock, NULL);
    shared.accounts = NULL;
}
