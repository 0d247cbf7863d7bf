#include "common/profile/openmp_records.h"

#include "common/profile/openmp_rows.h"
#include "common/profile/state_reader.h"

void read_construct(struct state_reader *reader, const void *record)
{
    const struct construct_record *construct = record;
    if (!construct->label.name[0])
        return;
    struct construct_row row = {
        .kind = construct->label.name,
        .rank = reader->process->rank,
        .thread = reader->thread,
        .count = (int64_t)construct->count,
        .time_ns = reader_ns(reader, construct->time_ticks),
        .work_ns = reader_ns(reader, construct->work_ticks),
        .wait_ns = reader_ns(reader, construct->wait_ticks),
    };
    reader_resolve(reader, construct->label.place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_CONSTRUCTS, &row);
}
