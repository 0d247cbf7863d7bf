#include "common/sources/labels/labels.h"

#include "common/base/settings.h"
#include "common/base/surroundings.h"
#include "common/core/alternate_stack.h"
#include "common/core/process/phase.h"
#include "common/core/source_status.h"
#include "common/sources/mpi/source.h"
#include "common/sources/regions/calling_thread.h"
#include "common/sources/regions/foreign_ends.h"
#include "common/sources/regions/nesting.h"

#include <stdatomic.h>

enum { OWNER_SETS = 512, OWNERS_IN_SET = 8 };

/* The threads that ranges were started on. Ranges may never end, so a full set loses one. */
static struct range_owner {
    _Atomic uint64_t key;
    struct thread *_Atomic thread;
} range_owners[OWNER_SETS][OWNERS_IN_SET];

bool labels_are_wanted(void)
{
    char value[SETTING_VALUE_BYTES];
    setting_read_early(SETTING_LABELS, value);
    return strcmp(value, "on") == 0;
}

struct thread *labels_thread(void)
{
    return LIKELY(!surroundings_depth && !mpi_wrapper_frame()) ? calling_thread() : NULL;
}

static void note_limit(void *unused)
{
    (void)unused;
    source_note(
        NAMED_REGION_SOURCE, SOURCE_TRUNCATED,
        "there were more than 4,096 labels; the later ones count as the region around them");
}

static void begin(struct thread *thread, const struct label *label, uint64_t key)
{
    static atomic_bool has_noted;
    if (UNLIKELY(label == &label_past_limit)) {
        label = NULL;
        if (!has_noted && !atomic_exchange(&has_noted, true))
            alternate_stack_run(note_limit, NULL);
    }
    nesting_begin(thread, label ? &label->tidy : NULL, key);
}

void label_push(const struct label *label, uint64_t key)
{
    struct thread *thread = labels_thread();
    if (thread)
        begin(thread, label, key);
}

/* An end alone gives a thread no ledger, and the process no report. */
static bool end(uint64_t key)
{
    struct thread *thread = this_thread && named_thread_of(this_thread) ? labels_thread() : NULL;
    struct named_visit *visit = thread ? nesting_find(thread, key) : NULL;
    if (visit)
        nesting_end(thread, visit);
    return visit != NULL;
}

void label_pop(uint64_t key)
{
    end(key);
}

static struct range_owner *owners_for(uint64_t key)
{
    return range_owners[table_hash(key) % OWNER_SETS];
}

void label_start_range(const struct label *label, uint64_t key)
{
    struct thread *thread = labels_thread();
    if (!thread)
        return;
    begin(thread, label, key);
    struct range_owner *set = owners_for(key), *owner = set;
    while (owner < set + OWNERS_IN_SET &&
           (owner->key || !atomic_compare_exchange_strong(&owner->key, &(uint64_t){0}, key)))
        owner++;
    if (owner == set + OWNERS_IN_SET) {
        owner = &set[table_hash(key) / OWNER_SETS % OWNERS_IN_SET];
        owner->key = key;
    }
    atomic_store_explicit(&owner->thread, thread, memory_order_release);
}

void label_end_range(uint64_t key)
{
    struct thread *starter = NULL;
    for (struct range_owner *set = owners_for(key), *owner = set;
         !starter && owner < set + OWNERS_IN_SET; owner++) {
        if (owner->key == key) {
            starter = owner->thread;
            atomic_store_explicit(&owner->key, 0, memory_order_release);
        }
    }
    if (!end(key) && starter && process_is_recording())
        foreign_end_post(starter, key);
}
