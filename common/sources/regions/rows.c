#include "common/sources/regions/rows.h"

#include <string.h>

void named_region_begin_run(struct named_region_record *record, const struct thread_record *thread,
                            uint32_t run)
{
    if (record->is_open)
        named_region_charge(record, thread->at_run_start_ticks);
    record->before_init_ticks += named_region_ticks(record);
    memset(record->ticks, 0, sizeof record->ticks);
    memset(record->binned, 0, sizeof record->binned);
    if (record->run < thread->reset_run) {
        record->calls = record->before_init_ticks = 0;
        record->uncounted_visits = record->open_visits;
        record->uncounted_since_ticks = thread->reset_ticks;
    }
    record->run = run;
}
