#include "common/sources/samples/other_threads.h"

#include "common/profile/rows/job_rows.h"

void other_thread_add(struct state_reader *reader, uint32_t recorded, uint64_t useful_ns)
{
    /* They follow the threads that have a ledger. A table's value may not be 0. */
    size_t number = reader->thread_count + reader->other_threads.count;
    struct table_entry *entry = table_claim(&reader->other_threads, recorded);
    if (!entry || entry->value)
        return;
    entry->value = (void *)(number + 1);
    struct thread_row row = {0};
    FOR_EACH_COLUMN (column, reader->profile->schemas[ROWS_THREADS])
        column_set_unknown(column, &row);
    row.rank = reader->process->rank;
    row.thread = (int64_t)number;
    row.role = "other";
    profile_add(reader->profile, ROWS_THREADS, &row);
    struct thread_state_row useful =
        thread_state_row_of(row.rank, row.thread, THREAD_USEFUL, useful_ns);
    profile_add(reader->profile, ROWS_THREAD_STATES, &useful);
}
