/* The schema is all that merging, saving and every format of the report need. */
#include "common/profile/source_rows.h"
#include "common/sources/naps/rows.h"

#define ROW struct nap_row
DEFINE_SCHEMA(naps, REQUIRED(name, KEY, ROLE(NAME)), PLACE_KEY, RANK_KEY, THREAD_KEY,
              REQUIRED(calls, SUM, UNIT(COUNT)), REQUIRED(time_ns, SUM, UNIT(NS)));
#undef ROW

static void read_nap(struct state_reader *reader, const void *record)
{
    const struct nap_record *nap = record;
    struct nap_row row = {
        .name = nap->label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .calls = nap->calls,
        .time_ns = reader_ns(reader, nap->ticks),
    };
    reader_resolve(reader, nap->label.place, &row.module, &row.offset);
    if (row.calls || row.time_ns)
        profile_add(reader->profile, ROWS_NAPS, &row);
}

const struct source_rows naps_rows = {
    .records = {{RECORD_NAP, sizeof(struct nap_record), read_nap}},
};
