/* Reads the records that matter only if the process had not finished. */
#include "common/profile/mpi_records.h"
#include "common/profile/rows/unfinished_rows.h"
#include "common/profile/state/state_reader.h"

#include <string.h>

static void read_partner(struct state_reader *reader, const struct last_call_row *call,
                         uint64_t partner)
{
    struct awaited_row row = {call->rank, call->thread, UNKNOWN, UNKNOWN, partner == PARTNER_ANY};
    if (partner >= PARTNER_FIRST_COMMUNICATOR)
        row.communicator = (int64_t)partner;
    else if (partner >= PARTNER_FIRST_RANK &&
             (int64_t)(partner - PARTNER_FIRST_RANK) < reader->process->ranks)
        row.peer = (int64_t)(partner - PARTNER_FIRST_RANK);
    profile_add(reader->profile, ROWS_AWAITED, &row);
}

void read_last_call(struct state_reader *reader, const struct thread_record *thread, int64_t number)
{
    static const char *const stances[STANCE_COUNT] = {
        [STANCE_AFTER] = "after", [STANCE_INSIDE] = "inside", [STANCE_POLLING] = "polling"};
    const struct last_call *last = &thread->last_call;
    if (!last->label.name[0])
        return;
    struct last_call_row row = {
        .rank = reader->process->rank,
        .thread = number,
        .stance = stances[last->stance % STANCE_COUNT],
        .name = last->label.name,
        .elapsed_ns = last->elapsed_ticks ? reader_ns(reader, last->elapsed_ticks) : UNKNOWN,
    };
    reader_resolve(reader, last->label.place, &row.module, &row.offset);
    profile_add(reader->profile, ROWS_LAST_CALLS, &row);
    for (size_t index = 0; index < min_u64(thread->wait.partner_count, MOST_PARTNERS); index++)
        read_partner(reader, &row, thread->wait.partners[index]);
}

void read_membership(struct state_reader *reader, const void *record)
{
    const struct membership_record *member = record;
    /* Collectives are not counted while the profile is stopped. */
    if (member->communicator && !reader->process->was_stopped &&
        strcmp(reader->process->end, END_INCOMPLETE) == 0)
        profile_add(reader->profile, ROWS_MEMBERSHIPS,
                    &(struct membership_row){(int64_t)member->communicator, reader->process->rank,
                                             member->size, (int64_t)member->collectives});
}
