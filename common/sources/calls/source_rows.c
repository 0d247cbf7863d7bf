/* The schemas of exact calls, and the readers that turn records into rows. */
#include "common/profile/source_rows.h"
#include "common/profile/state/selective.h"
#include "common/sources/calls/rows.h"

#define ROW struct call_arc_row
DEFINE_SCHEMA(call_arcs, PLACE_KEY, PLACE_COLUMNS(caller_module, caller_offset, KEY), RANK_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(self_ns, SUM, UNIT(NS)),
              REQUIRED(total_ns, SUM, UNIT(NS)));
#undef ROW

static int64_t stopwatch_ns(const struct state_reader *reader, const struct stopwatch *watch,
                            uint64_t at_reset_ticks)
{
    uint64_t now_ticks = profiled_ticks_at(reader->process, reader->process->last_mark.ticks);
    return reader_ns(reader, excess_u64(stopwatch_ticks(watch, now_ticks), at_reset_ticks));
}

static void read_call_arc(struct state_reader *reader, const void *record)
{
    const struct call_arc_record *arc = record;
    struct call_arc_row row = {
        .rank = reader->process->rank,
        .calls = (int64_t)min_u64(excess_u64(arc->calls, arc->at_reset.calls), INT64_MAX),
        .self_ns = stopwatch_ns(reader, &arc->self, arc->at_reset.self_ticks),
        .total_ns = stopwatch_ns(reader, &arc->total, arc->at_reset.total_ticks),
    };
    reader_resolve(reader, arc->callee, &row.module, &row.offset);
    reader_resolve(reader, arc->caller, &row.caller_module, &row.caller_offset);
    if (row.calls > 0 || row.self_ns > 0 || row.total_ns > 0)
        profile_add(reader->profile, ROWS_CALL_ARCS, &row);
}

const struct source_rows calls_rows = {
    .records =
        {
            {RECORD_CALL_ARC, sizeof(struct call_arc_record), read_call_arc},
        },
};
