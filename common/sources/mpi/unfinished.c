#include "common/sources/mpi/unfinished.h"

#include "common/profile/rows/job_rows.h"
#include "common/sources/mpi/rows.h"

#include <string.h>

/* A thread that has not polled for this long, and for several of its usual gaps, has moved on. */
enum { POLLING_LAPSES_NS = NS_PER_S, POLLING_LAPSES_GAPS = 3 };

struct ending {
    const struct process_record *process;
    uint64_t ticks;
    struct table sites; /* by identity */
};

static void charge_open_call(struct timing *timing, uint64_t ticks)
{
    if (timing->timed_calls >= timing->calls)
        return;
    timing->min_ticks = timing->timed_calls ? min_u64(timing->min_ticks, ticks) : ticks;
    timing->max_ticks = max_u64(timing->max_ticks, ticks);
    timing->ticks += ticks;
    timing->timed_calls++;
}

static bool is_polling(const struct ending *ending, const struct wait_record *wait)
{
    uint64_t quiet_ticks = excess_u64(ending->ticks, wait->polled_ticks);
    return wait->polling_since_ticks && wait->poll_gap_ticks &&
           (quiet_ticks < POLLING_LAPSES_GAPS * wait->poll_gap_ticks ||
            clock_ticks_to_ns(quiet_ticks, ending->process->first_mark,
                              ending->process->last_mark) < POLLING_LAPSES_NS);
}

static void find_last_call(const struct ending *ending, struct thread_record *thread,
                           uint64_t open_ticks)
{
    struct wait_record *wait = &thread->wait;
    struct mpi_site_record *site = table_find(&ending->sites, thread->call & ~CALL_HAS_RETURNED);
    const struct mpi_site_record *poll = table_find(&ending->sites, wait->site);
    bool is_inside = !(thread->call & CALL_HAS_RETURNED);
    bool is_timed = thread->ledger.state == THREAD_MPI;
    if (!site || thread->ledger.state == THREAD_ABSENT ||
        (ending->process->is_stopped && !is_inside))
        return;
    if (is_inside && is_timed)
        charge_open_call(&site->timing, open_ticks);

    /* A polling loop makes other calls too, but one that outlasts its polls has ended it. */
    bool is_held_up = is_inside && is_timed && site != poll && open_ticks > wait->poll_gap_ticks;
    if (poll && !is_held_up && is_polling(ending, wait)) {
        thread->last_call = (struct last_call){
            poll->label, STANCE_POLLING, excess_u64(ending->ticks, wait->polling_since_ticks)};
        return;
    }
    if (is_inside)
        thread->last_call =
            (struct last_call){site->label, STANCE_INSIDE, is_timed ? open_ticks : 0};
    else
        thread->last_call = (struct last_call){
            site->label, STANCE_AFTER,
            thread->returned_ticks ? excess_u64(ending->ticks, thread->returned_ticks) : 0};
    if (!is_inside || site != poll)
        wait->partner_count = 0;
}

bool end_mpi_calls(const struct unfinished_state *state)
{
    struct ending ending = {.process = state->process, .ticks = state->end_ticks};
    bool has_memory = true;
    table_init(&ending.sites);
    FOR_EACH_RECORD (mpi_site_record, site, state, RECORD_MPI_SITE) {
        struct table_entry *entry =
            site->identity ? table_claim(&ending.sites, site->identity) : NULL;
        if (entry)
            entry->value = site;
        has_memory &= entry || !site->identity;
    }
    FOR_EACH_RECORD (thread_record, thread, state, RECORD_THREAD)
        find_last_call(&ending, thread, thread_open_ticks(thread, state->end_ticks));
    table_release(&ending.sites);
    return has_memory;
}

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

void read_last_call(struct state_reader *reader, const void *record)
{
    static const char *const stances[STANCE_COUNT] = {
        [STANCE_AFTER] = "after", [STANCE_INSIDE] = "inside", [STANCE_POLLING] = "polling"};
    const struct thread_record *thread = record;
    const struct last_call *last = &thread->last_call;
    if (!last->label.name[0])
        return;
    struct last_call_row row = {
        .rank = reader->process->rank,
        .thread = reader_thread_number(reader, thread->number),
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
