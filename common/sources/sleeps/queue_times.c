#include "common/sources/sleeps/queue_times.h"

#include "common/base/surroundings.h"
#include "common/core/kernel/scheduler.h"
#include "common/core/state_file.h"
#include "common/core/thread.h"
#include "common/sources/samples/sampled_threads.h"
#include "common/sources/sleeps/rows.h"

#include <errno.h>

enum { ACCOUNTS_AT_ONCE = 256 };

struct kernel_times {
    uint64_t cpu_ns, queued_ns;
};

/* A thread that exits leaves its account to the next. */
struct account {
    struct account *next;
    struct free_link free_link;
    uint32_t number;
    uint32_t recorded; /* what the thread's samples call it; 0 until that is needed */
    pid_t thread;      /* 0 while it is free */
    struct kernel_times read, added;
};

static struct {
    pthread_mutex_t lock;
    atomic_bool is_open;
    bool counts;
    pthread_key_t exit_key;
    struct account *_Atomic first;
    struct account *first_early; /* from here on, they began with threads older than the profiler */
    struct account *spare;
    struct free_link *free;
    struct record_table records;
} accounts = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* These run on the program's stack, which may be small. A handler of its may call exit(). */
static void with_lock(void (*work)(struct account *account), struct account *account)
{
    int program_errno = errno;
    struct cancellation cancellation;
    cancellation_hold(&cancellation);
    uint64_t blocked = signals_mask(SIG_BLOCK, ALL_SIGNALS);
    pthread_mutex_lock(&accounts.lock);
    work(account);
    pthread_mutex_unlock(&accounts.lock);
    signals_mask(SIG_SETMASK, blocked);
    cancellation_restore(&cancellation);
    errno = program_errno;
}

static struct account *take_account(pid_t thread)
{
    struct account *account = free_list_take(&accounts.free);
    if (!account) {
        uint32_t number = accounts.first ? accounts.first->number + 1 : 0;
        if (number % ACCOUNTS_AT_ONCE == 0)
            accounts.spare = memory_map(ACCOUNTS_AT_ONCE * sizeof *account);
        if (!accounts.spare)
            return NULL;
        account = accounts.spare++;
        *account = (struct account){.next = accounts.first, .number = number};
        accounts.first = account;
    }
    account->thread = thread;
    account->recorded = 0;
    account->read = account->added = (struct kernel_times){0};
    return account;
}

static void release(struct account *account)
{
    account->thread = 0;
    free_list_add(&accounts.free, &account->free_link, account->number, account);
}

static uint32_t recorded_number(struct account *account)
{
    if (!account->recorded)
        account->recorded = sampled_thread_number(account->thread,
                                                  OTHER_THREAD | WITHOUT_SAMPLER | account->number);
    return account->recorded;
}

static struct queue_time_record *record_of(struct account *account)
{
    struct queue_time_record *record = record_table_claim(
        &accounts.records, recorded_number(account), RECORD_QUEUE_TIME, sizeof *record, UINT32_MAX);
    if (record)
        record->thread = account->recorded;
    return record;
}

static void update(struct account *account)
{
    uint64_t cpu_ns = account->thread ? cpu_time_ns(account->thread) : 0;
    /* The kernel adds a wait to its sum as the thread gets a core. */
    if (cpu_ns <= account->read.cpu_ns)
        return;
    bool is_brief = accounts.counts && scheduler_is_brief((int64_t)cpu_ns);
    int64_t queued_ns = is_brief ? UNKNOWN : scheduler_queued_ns(account->thread);
    struct kernel_times gained = {
        cpu_ns - account->read.cpu_ns,
        queued_ns == UNKNOWN ? 0 : excess_u64((uint64_t)queued_ns, account->read.queued_ns)};
    account->read = (struct kernel_times){cpu_ns, account->read.queued_ns + gained.queued_ns};
    struct queue_time_record *record = accounts.counts ? record_of(account) : NULL;
    if (!record)
        return;
    record->cpu_ns += gained.cpu_ns;
    record->queued_ns += gained.queued_ns;
    account->added.cpu_ns += gained.cpu_ns;
    account->added.queued_ns += gained.queued_ns;
}

static void close_account(struct account *account)
{
    if (accounts.counts)
        update(account);
    release(account);
}

static void handle_thread_exit(void *account)
{
    if (accounts.is_open)
        with_lock(close_account, account);
}

static void add_early_thread(pid_t thread)
{
    struct account *account = thread == this_thread_id() ? NULL : take_account(thread);
    if (account)
        update(account);
}

void queue_times_open(void)
{
    if (pthread_key_create(&accounts.exit_key, handle_thread_exit) != 0)
        return;
    record_table_init(&accounts.records);
    pthread_mutex_lock(&accounts.lock);
    accounts.is_open = true;
    usage_visit_threads(add_early_thread);
    accounts.first_early = accounts.first;
    accounts.counts = true;
    pthread_mutex_unlock(&accounts.lock);
}

static struct account *find_early(pid_t thread)
{
    struct account *account = accounts.first_early;
    while (account && account->thread != thread)
        account = account->next;
    return account;
}

static void add_self(struct account *account)
{
    pid_t thread = this_thread_id();
    /* It may have been seen from outside just now, or have the id of one that was. */
    if ((account = find_early(thread)) != NULL)
        release(account);
    if ((account = take_account(thread)) == NULL)
        return;
    recorded_number(account);
    pthread_setspecific(accounts.exit_key, account);
}

void queue_times_add_self(void)
{
    if (accounts.is_open)
        with_lock(add_self, NULL);
}

static void remove_self(struct account *account)
{
    if (!account && (account = find_early(this_thread_id())) == NULL)
        return;
    pthread_setspecific(accounts.exit_key, NULL);
    if (this_thread->record->role != ROLE_OPENMP) {
        close_account(account);
        return;
    }
    /* A worker's time before its first region counts as idle. */
    struct queue_time_record *record = account->added.cpu_ns ? record_of(account) : NULL;
    if (record) {
        record->cpu_ns = excess_u64(record->cpu_ns, account->added.cpu_ns);
        record->queued_ns = excess_u64(record->queued_ns, account->added.queued_ns);
    }
    release(account);
}

void queue_times_remove_self(void)
{
    if (accounts.is_open)
        with_lock(remove_self, pthread_getspecific(accounts.exit_key));
}

void queue_times_update(void)
{
    /* One at a time, so that no thread's start or exit waits for them all. */
    for (struct account *account = accounts.first; account; account = account->next) {
        pthread_mutex_lock(&accounts.lock);
        if (accounts.counts)
            update(account);
        pthread_mutex_unlock(&accounts.lock);
    }
}

void queue_times_count(bool counts)
{
    pthread_mutex_lock(&accounts.lock);
    for (struct account *account = accounts.first; account; account = account->next)
        update(account);
    accounts.counts = counts && accounts.is_open;
    pthread_mutex_unlock(&accounts.lock);
}

static void reset_record(void *record)
{
    struct queue_time_record *times = record;
    times->cpu_ns = times->queued_ns = 0;
}

void queue_times_reset(void)
{
    pthread_mutex_lock(&accounts.lock);
    for (struct account *account = accounts.first; account; account = account->next) {
        update(account);
        account->added = (struct kernel_times){0};
    }
    state_file_visit(RECORD_QUEUE_TIME, reset_record);
    pthread_mutex_unlock(&accounts.lock);
}

void queue_times_forget(void)
{
    if (accounts.is_open)
        pthread_key_delete(accounts.exit_key);
    accounts = (__typeof__(accounts)){.lock = PTHREAD_MUTEX_INITIALIZER};
}
