#include "common/core/thread.h"

#include "common/base/memory.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/ledger.h"
#include "common/core/source.h"
#include "common/core/state_file.h"
#include "common/profile/rows/job_rows.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

FAST_THREAD_LOCAL struct thread *this_thread;

static struct {
    pthread_mutex_t lock;
    atomic_bool accepting;
    bool ignores_usage;
    pthread_key_t exit_key;
    struct block *open_block;
    struct thread *_Atomic first;
    struct free_link *retired[ROLE_COUNT];
    uint32_t count;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Adds what the kernel has counted since the last time. */
static void account_usage(struct thread *thread)
{
    struct usage now;
    usage_read(thread->kernel, &now);
    for (int field = 0; field < USAGE_FIELD_COUNT && !registry.ignores_usage; field++) {
        int64_t before = thread->usage_accounted.totals[field];
        int64_t *total = &thread->record->usage[field];
        bool known = *total != UNKNOWN && before != UNKNOWN && now.totals[field] >= before;
        *total = known ? *total + (now.totals[field] - before) : UNKNOWN;
    }
    text_copy(thread->record->cpus, sizeof thread->record->cpus, now.cpus);
    thread->usage_accounted = now;
}

static void retire(void *exiting)
{
    struct thread *thread = exiting;
    if (!registry.accepting)
        return;
    CALL_SOURCES_REVERSED(thread_exit, (thread));
    ledger_switch(&thread->record->ledger, THREAD_ABSENT, clock_ticks());
    this_thread = NULL;
    pthread_mutex_lock(&registry.lock);
    off_cpu_stop(&thread->record->ledger);
    if (registry.accepting)
        account_usage(thread);
    thread->alive = false;
    free_list_add(&registry.retired[thread->record->role], &thread->free_link,
                  thread->record->number, thread);
    pthread_mutex_unlock(&registry.lock);
}

static void handle_thread_exit(void *exiting)
{
    alternate_stack_run(retire, exiting);
}

static struct thread *create_thread(enum thread_role role)
{
    struct thread *thread = memory_own_lines(sizeof *thread);
    struct thread_record *record =
        thread ? state_file_add_record(&registry.open_block, RECORD_THREAD, sizeof *record, 0)
               : NULL;
    if (!record) {
        free(thread);
        source_note_lack_of_memory();
        return NULL;
    }
    uint64_t now_ticks = clock_ticks();
    record->number = registry.count++;
    record->role = role;
    record->origin_ticks = now_ticks;
    record->ledger = (struct ledger){.state = THREAD_ABSENT, .since_ticks = now_ticks};
    *thread = (struct thread){.record = record, .random = now_ticks, .next = registry.first};
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++)
        table_init(&thread->records[kind]);
    registry.first = thread;
    return thread;
}

/* The lowest-numbered thread that has exited, else a new one. */
static struct thread *take_thread(enum thread_role role)
{
    struct thread *retired = free_list_take(&registry.retired[role]);
    return retired ? retired : create_thread(role);
}

static bool starts_idle(enum thread_role role)
{
    return role == ROLE_OPENMP || role == ROLE_HELPER;
}

static void attach(void *asked_role)
{
    enum thread_role role = *(enum thread_role *)asked_role;
    struct kernel_thread kernel = usage_this_thread();
    if (kernel.id == getpid())
        role = ROLE_MAIN;
    struct usage usage;
    usage_read(kernel, &usage);

    pthread_mutex_lock(&registry.lock);
    struct thread *thread = registry.accepting ? take_thread(role) : NULL;
    if (thread) {
        thread->alive = true;
        /* The monitor reads these without the lock. */
        __atomic_store_n(&thread->handle, pthread_self(), __ATOMIC_RELAXED);
        __atomic_store_n(&thread->kernel.id, kernel.id, __ATOMIC_RELAXED);
        __atomic_store_n(&thread->kernel.cpu_clock, kernel.cpu_clock, __ATOMIC_RELAXED);
        thread->usage_accounted = usage;
        ledger_switch(&thread->record->ledger, starts_idle(role) ? THREAD_IDLE : THREAD_USEFUL,
                      clock_ticks());
        if (!registry.ignores_usage)
            off_cpu_start(&thread->record->ledger, kernel);
        pthread_setspecific(registry.exit_key, thread);
    }
    pthread_mutex_unlock(&registry.lock);

    this_thread = thread;
    if (thread)
        CALL_SOURCES(thread_attach, ());
}

static void change_role(struct thread *thread, enum thread_role role)
{
    __atomic_store_n(&thread->record->role, role, __ATOMIC_RELAXED);
    if (starts_idle(role))
        ledger_switch(&thread->record->ledger, THREAD_IDLE, clock_ticks());
}

struct thread *thread_attach(enum thread_role role)
{
    if (this_thread && this_thread->record->role == ROLE_OTHER)
        change_role(this_thread, role);
    if (!this_thread && registry.accepting)
        alternate_stack_run(attach, &role);
    return this_thread;
}

struct addition {
    struct thread *thread;
    enum record_kind kind;
    uint64_t key;
    size_t record_bytes;
    void *record;
};

static void add_record(void *argument)
{
    struct addition *addition = argument;
    struct thread *thread = addition->thread;
    struct table_entry *entry = table_claim(&thread->records[addition->kind], addition->key);
    if (entry)
        addition->record = entry->value =
            state_file_add_record(&thread->open_blocks[addition->kind], addition->kind,
                                  addition->record_bytes, thread->record->number);
    if (!addition->record)
        source_note_lack_of_memory();
}

void *thread_add_record(struct thread *thread, enum record_kind kind, uint64_t key,
                        size_t record_bytes)
{
    struct addition addition = {thread, kind, key, record_bytes, NULL};
    alternate_stack_run(add_record, &addition);
    return addition.record;
}

bool threads_open(void)
{
    off_cpu_open();
    source_note(OFF_CPU_SOURCE, SOURCE_MEASURED, NULL);
    registry.ignores_usage = false;
    registry.accepting = pthread_key_create(&registry.exit_key, handle_thread_exit) == 0;
    return registry.accepting;
}

void threads_begin_run(uint64_t now_ticks)
{
    pthread_mutex_lock(&registry.lock);
    for (struct thread *thread = registry.first; thread; thread = thread->next) {
        struct ledger *ledger = &thread->record->ledger;
        off_cpu_stop(ledger);
        memset(ledger->off_cpu.cpu_wait_ticks, 0, sizeof ledger->off_cpu.cpu_wait_ticks);
        ledger_totals(ledger, thread->record->origin_ticks, now_ticks,
                      thread->record->at_run_start_ticks);
        ledger_store(&ledger->useful_before_run_ticks,
                     thread->record->at_run_start_ticks[THREAD_USEFUL]);
        if (thread->alive && !registry.ignores_usage)
            off_cpu_start(ledger, thread->kernel);
        __atomic_store_n(&thread->record->run, thread->record->run + 1, __ATOMIC_RELEASE);
    }
    for (struct thread *thread = registry.first; thread; thread = thread->next) {
        memset(thread->record->usage, 0, sizeof thread->record->usage);
        if (thread->alive)
            usage_read(thread->kernel, &thread->usage_accounted);
    }
    pthread_mutex_unlock(&registry.lock);
}

void threads_count_usage(bool counts)
{
    pthread_mutex_lock(&registry.lock);
    for (struct thread *thread = registry.first; thread; thread = thread->next) {
        if (!thread->alive)
            continue;
        account_usage(thread);
        if (counts)
            off_cpu_start(&thread->record->ledger, thread->kernel);
        else
            off_cpu_stop(&thread->record->ledger);
    }
    registry.ignores_usage = !counts;
    pthread_mutex_unlock(&registry.lock);
}

void threads_check_off_cpu(void)
{
    for (struct thread *thread = registry.first; thread; thread = thread->next)
        off_cpu_check_other(&thread->record->ledger);
}

void threads_end_run(uint64_t now_ticks)
{
    pthread_mutex_lock(&registry.lock);
    registry.accepting = false;
    for (struct thread *thread = registry.first; thread; thread = thread->next)
        ledger_totals(&thread->record->ledger, thread->record->origin_ticks, now_ticks,
                      thread->record->at_run_end_ticks);
    bool has_unknown = false;
    for (struct thread *thread = registry.first; thread; thread = thread->next) {
        struct thread_record *record = thread->record;
        off_cpu_stop(&record->ledger);
        struct off_cpu_mark parts = off_cpu_mark_of(&record->ledger);
        memcpy(&record->at_run_end_ticks[THREAD_BLOCKED], parts.ticks, sizeof parts.ticks);
        has_unknown |=
            record->at_run_end_ticks[THREAD_UNKNOWN] > record->at_run_start_ticks[THREAD_UNKNOWN];
        if (thread->alive)
            account_usage(thread);
    }
    pthread_mutex_unlock(&registry.lock);
    if (has_unknown)
        source_truncate(OFF_CPU_SOURCE, "the kernel's scheduler statistics could not be read, so "
                                        "sleep cannot be told from waiting for a core");
}

void threads_detach_child(void)
{
    registry.accepting = false;
    this_thread = NULL;
}

void threads_forget(void)
{
    pthread_mutex_init(&registry.lock, NULL);
    pthread_key_delete(registry.exit_key);
    registry.open_block = NULL;
    registry.first = NULL;
    memset(registry.retired, 0, sizeof registry.retired);
    registry.count = 0;
}

struct thread *threads_first(void)
{
    return registry.first;
}
