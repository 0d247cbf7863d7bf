/* Only its own thread writes a region's record. So a reset just marks each thread, and
 * named_region_catch_up() discards the earlier figures when the record is next used or read. */
#include "common/core/source.h"
#include "common/core/ledger.h"
#include "common/sources/regions/foreign_ends.h"
#include "common/sources/regions/nesting.h"

static void reset(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        thread->record->reset_run = thread->record->run + 1;
        thread->record->reset_ticks = clock_ticks();
    }
}

static void end_visits(struct thread *thread)
{
    nesting_take_foreign_ends(thread);
    ledger_bring_to_now(&thread->record->ledger);
    named_region_serve(thread, NULL);
    if (named_region_hooks.after_switch)
        named_region_hooks.after_switch();
}

static void take_own_ends(void)
{
    if (this_thread)
        nesting_take_foreign_ends(this_thread);
}

static void update_ledgers(uint64_t now_ticks)
{
    (void)now_ticks;
    take_own_ends();
}

static void end_run(void)
{
    take_own_ends();
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        foreign_ends_stop_region(thread);
}

const struct source regions_source = {.end_run = end_run,
                                      .update_ledgers = update_ledgers,
                                      .reset = reset,
                                      .before_dump = take_own_ends,
                                      .thread_exit = end_visits};
