#include "common/runtime/named/visits.h"

#include "common/base/hash.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "common/runtime/ledger.h"
#include "common/runtime/named/region.h"
#include "common/runtime/process.h"
#include "common/runtime/sampler/sampler.h"
#include "common/runtime/source.h"
#include "common/runtime/window/window.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FIRST_VISITS = 16, MOST_VISITS = 1 << 20, SHOWN_NAME_BYTES = 100 };

static COLD struct thread *open_thread(void)
{
    process_report_at_exit();
    struct thread *thread = process_is_recording() ? thread_attach(ROLE_APPLICATION) : NULL;
    return thread && named_thread_open(thread) ? thread : NULL;
}

/* NULL if it is not profiled. */
static struct thread *calling_thread(void)
{
    struct thread *thread = this_thread;
    return LIKELY(thread && thread->named) ? thread : open_thread();
}

/* Once in a process. Only the first rank prints, but the report has every rank's. */
static void warn(const char *problem)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    message_for_job("%s. Later mistakes with regions are not shown.", problem);
    source_note(NAMED_REGION_SOURCE, SOURCE_TRUNCATED, problem);
}

static COLD void warn_of_mismatch(struct region_name name, const struct named_region *open,
                                  bool is_further_out)
{
    int program_errno = errno;
    char problem[sizeof((struct source_record *)0)->reason] = "";
    text_append(problem, sizeof problem, "region \"%.*s\" was ended, but ",
                (int)min_u64(name.length, SHOWN_NAME_BYTES), name.text);
    if (open)
        text_append(problem, sizeof problem, "\"%.*s\" is the one open on its thread; %s",
                    SHOWN_NAME_BYTES, open->path->name,
                    is_further_out ? "both end there" : "that end is ignored");
    else
        text_append(problem, sizeof problem, "its thread has none open; that end is ignored");
    warn(problem);
    errno = program_errno;
}

static void count_visit(struct named_region_record *record, uint64_t now_ticks)
{
    named_region_count_visits(record, now_ticks);
    record->open_visits++;
    if (LIKELY(!window_is_stopped)) {
        record->calls++;
    } else {
        record->uncounted_visits++;
        record->uncounted_since_ticks = now_ticks;
    }
}

static void switch_to(struct thread *thread, struct named_region *next)
{
    named_region_switch(thread, next);
    if (thread->after_region_switch)
        thread->after_region_switch();
}

static COLD bool make_room_for_visit(struct named_thread *named)
{
    int program_errno = errno;
    size_t capacity = max_u64(FIRST_VISITS, 2 * named->visit_capacity);
    struct named_visit *visits =
        capacity <= MOST_VISITS ? reallocarray(named->visits, capacity, sizeof *visits) : NULL;
    errno = program_errno;
    if (!visits) {
        warn("a thread has too many regions open, as if their ends were missing; the later ones "
             "count as the region around them");
        return false;
    }
    named->visits = visits;
    named->visit_capacity = capacity;
    return true;
}

static COLD struct named_region *add_step(struct thread *thread, uint64_t key,
                                          struct region_name name, uint64_t name_hash)
{
    int program_errno = errno;
    const struct named_region *outer = thread->named->current;
    const struct named_path *path = named_path_enter(outer ? outer->path : NULL, name, name_hash);
    struct named_region *region =
        path ? named_region_of(thread, path, outer ? outer->served : NULL) : NULL;
    struct table_entry *step = region ? table_claim(&thread->named->steps, key) : NULL;
    if (step)
        step->value = region;
    errno = program_errno;
    return region;
}

static bool runs_serial_code(const struct thread *thread)
{
    struct openmp_context openmp = {0};
    void (*ask)(struct openmp_context *) = sample_witnesses.openmp;
    if (thread->record->role != ROLE_MAIN)
        return false;
    if (ask)
        ask(&openmp);
    return !openmp.region.module;
}

void named_region_begin(struct region_name name)
{
    struct thread *thread = calling_thread();
    if (!thread)
        return;
    uint64_t name_hash = region_name_tidy(&name);
    if (UNLIKELY(name.length == 0)) {
        warn("a region was begun with no name; it is ignored");
        return;
    }
    struct named_thread *named = thread->named;
    if (UNLIKELY(named->visit_count == named->visit_capacity) &&
        (named->unkept_visits || !make_room_for_visit(named))) {
        named->unkept_visits++;
        return;
    }
    uint64_t key = hash_add((uintptr_t)named->current, name_hash) | 1;
    struct named_region *region = table_find(&named->steps, key);
    if (UNLIKELY(!region))
        region = add_step(thread, key, name, name_hash);
    named->visits[named->visit_count++] = (struct named_visit){name_hash, named->current, region};
    if (UNLIKELY(!region))
        return;
    if (!region->record->is_serial)
        region->record->is_serial = runs_serial_code(thread);
    uint64_t now_ticks = ledger_bring_to_now(&thread->record->ledger);
    switch_to(thread, region);
    count_visit(region->record, now_ticks);
}

void named_region_end(struct region_name name)
{
    struct thread *thread = calling_thread();
    uint64_t name_hash = region_name_tidy(&name);
    if (!thread || name.length == 0)
        return;
    struct named_thread *named = thread->named;
    if (UNLIKELY(named->unkept_visits)) {
        named->unkept_visits--;
        return;
    }
    size_t count = named->visit_count;
    if (UNLIKELY(count == 0 || named->visits[count - 1].name_hash != name_hash)) {
        const struct named_region *open = count ? named->current : NULL;
        /* The path is short, where the visits may be many. */
        if (!open || !named_path_find(open->path, name_hash))
            count = 0;
        while (count && named->visits[count - 1].name_hash != name_hash)
            count--;
        warn_of_mismatch(name, open, count > 0);
        if (count == 0)
            return;
    }
    ledger_bring_to_now(&thread->record->ledger);
    named_visits_drop(thread, count - 1);
    switch_to(thread, named->visits[count - 1].outer);
}
