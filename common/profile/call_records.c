#include "common/profile/call_records.h"

#include "common/profile/count_rows.h"
#include "common/profile/state_reader.h"

/* In the opposite order to the owner's stores, so that a lap which just ends is not added twice. */
static int64_t stopwatch_ns(const struct state_reader *reader, const struct stopwatch *watch)
{
    uint64_t ticks = __atomic_load_n(&watch->ticks, __ATOMIC_ACQUIRE);
    uint64_t since_ticks = __atomic_load_n(&watch->since_ticks, __ATOMIC_RELAXED);
    if (since_ticks)
        ticks += excess_u64(reader->process->last_mark.ticks, since_ticks);
    return reader_ns(reader, ticks);
}

void read_call_arc(struct state_reader *reader, const void *record)
{
    const struct call_arc_record *arc = record;
    struct call_arc_row row = {
        .rank = reader->process->rank,
        .calls = (int64_t)min_u64(arc->calls, INT64_MAX),
        .self_ns = stopwatch_ns(reader, &arc->self),
        .total_ns = stopwatch_ns(reader, &arc->total),
    };
    reader_resolve(reader, arc->callee, &row.module, &row.offset);
    reader_resolve(reader, arc->caller, &row.caller_module, &row.caller_offset);
    if (row.calls > 0)
        profile_add(reader->profile, ROWS_CALL_ARCS, &row);
}
