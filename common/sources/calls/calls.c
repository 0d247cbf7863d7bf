/* Gives each thread a shadow stack, and keeps the hooks from running inside themselves. */
#include "common/sources/calls/calls.h"

#include "common/base/memory.h"
#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/free_list.h"
#include "common/core/process.h"
#include "common/core/source.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define SOURCE "calls"

/* A thread that exits leaves this to the next new one. */
struct thread_calls {
    struct free_link free_link;
    struct shadow_stack stack;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct free_link *free_list;
static pthread_key_t exit_key;

static FAST_THREAD_LOCAL struct {
    struct thread_calls *calls;
    uintptr_t busy_stack; /* of the hook that is running, or 0 */
    bool stopped;
    bool interrupted;
} self;

bool calls_claim(const void *hooks)
{
    static const void *_Atomic owner;
    const void *first = NULL;
    char value[SETTING_VALUE_BYTES];
    setting_read_early(SETTING_CALLS, value);
    return strcmp(value, "on") == 0 &&
           (atomic_compare_exchange_strong(&owner, &first, hooks) || first == hooks);
}

static void release_stack(void *exiting)
{
    struct thread_calls *calls = exiting;
    self.busy_stack = UINTPTR_MAX;
    atomic_signal_fence(memory_order_seq_cst);
    shadow_stack_close_all(&calls->stack);
    self.calls = NULL;
    struct surroundings saved;
    surroundings_hold(&saved);
    pthread_mutex_lock(&lock);
    free_list_add(&free_list, &calls->free_link, 0, calls);
    pthread_mutex_unlock(&lock);
    surroundings_restore(&saved);
    self.busy_stack = 0;
}

static void free_lock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    free_list = NULL;
}

static void begin_counting(void)
{
    pthread_atfork(NULL, NULL, free_lock_in_child);
    process_report_at_exit();
    if (pthread_key_create(&exit_key, release_stack) == 0)
        source_note(SOURCE, SOURCE_MEASURED, NULL);
    else
        exit_key = (pthread_key_t)-1;
}

static struct thread_calls *take_stack(void)
{
    pthread_mutex_lock(&lock);
    struct thread_calls *calls = free_list_take(&free_list);
    pthread_mutex_unlock(&lock);
    if (calls)
        return calls;
    calls = memory_map(sizeof *calls);
    return calls && shadow_stack_init(&calls->stack) ? calls : NULL;
}

static void adopt_thread(void *unused)
{
    (void)unused;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, begin_counting);
    struct thread_calls *calls = take_stack();
    if (calls && pthread_setspecific(exit_key, calls) == 0)
        self.calls = calls;
}

static COLD enum enter_result enter_first(const struct hook_call *call)
{
    if (!process_start())
        return ENTER_NOT_RECORDING;
    alternate_stack_run(adopt_thread, NULL);
    return self.calls ? shadow_stack_enter(&self.calls->stack, call) : ENTER_OUT_OF_MEMORY;
}

/* The profiler's own work may call the program's allocator, and a signal may arrive in a hook. A
 * hook that is no deeper than the busy one shows that a handler has jumped out of that. */
ALWAYS_INLINE bool begin_hook(const struct hook_call *call)
{
    if (UNLIKELY(surroundings_depth > 0 || self.stopped))
        return false;
    if (UNLIKELY(self.busy_stack)) {
        self.interrupted = true;
        if (call->stack < self.busy_stack)
            return false;
    }
    self.busy_stack = call->stack;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static COLD void note_interruption(void)
{
    self.interrupted = false;
    if (process_start())
        source_note(SOURCE, SOURCE_TRUNCATED,
                    "a signal handler ran while a call was being counted, so some of the handler's "
                    "calls are missing");
}

ALWAYS_INLINE void end_hook(void)
{
    if (UNLIKELY(self.interrupted))
        note_interruption();
    atomic_signal_fence(memory_order_seq_cst);
    self.busy_stack = 0;
}

void calls_enter(const struct hook_call *call)
{
    if (!begin_hook(call))
        return;
    enum enter_result result =
        LIKELY(self.calls) ? shadow_stack_enter(&self.calls->stack, call) : enter_first(call);
    self.stopped = result != ENTER_COUNTED;
    if (UNLIKELY(result == ENTER_OUT_OF_MEMORY)) {
        source_note(SOURCE, SOURCE_TRUNCATED, "memory ran out, so a thread stopped counting");
        if (self.calls)
            shadow_stack_close_all(&self.calls->stack);
    }
    end_hook();
}

void calls_exit(const struct hook_call *call)
{
    if (!self.calls || !begin_hook(call))
        return;
    shadow_stack_exit(&self.calls->stack, call);
    end_hook();
}
