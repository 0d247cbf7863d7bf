#include "common/profile/state/state_ending.h"

#include "common/profile/mpi_records.h"
#include "common/profile/schema.h"
#include "common/profile/state/window.h"

/* A thread that has not polled for this long, and for several of its usual gaps, has moved on. */
enum { POLLING_LAPSES_NS = NS_PER_S, POLLING_LAPSES_GAPS = 3 };

struct ending {
    const struct process_record *process;
    uint64_t ticks;
    struct table sites; /* by identity */
};

/* From the totals: a thread that was stopped in mid-switch has yet to set since_ticks. */
static uint64_t last_switch_ticks(const struct thread_record *thread)
{
    uint64_t ticks = thread->origin_ticks;
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        ticks += thread->ledger.ticks[state];
    return ticks;
}

static void close_ledger(struct thread_record *thread, uint64_t open_ticks)
{
    for (int state = 0; state < THREAD_STATE_COUNT; state++)
        thread->at_run_end_ticks[state] =
            thread->ledger.ticks[state] +
            (thread->ledger.state == (uint64_t)state ? open_ticks : 0);
    for (int field = 0; field < USAGE_FIELD_COUNT; field++)
        thread->usage[field] = UNKNOWN;
}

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

void state_end_run(struct state_image *image, uint64_t real_end_ticks, struct profile *notes)
{
    struct process_record *process = image->process;
    uint64_t end_ticks = profiled_ticks_at(process, real_end_ticks);
    struct ending ending = {.process = process, .ticks = end_ticks};
    table_init(&ending.sites);
    FOR_EACH_RECORD (mpi_site_record, site, image, RECORD_MPI_SITE) {
        struct table_entry *entry =
            site->identity ? table_claim(&ending.sites, site->identity) : NULL;
        if (entry)
            entry->value = site;
        notes->out_of_memory |= site->identity && !entry;
    }
    FOR_EACH_RECORD (thread_record, thread, image, RECORD_THREAD) {
        uint64_t open_ticks =
            thread->origin_ticks ? excess_u64(end_ticks, last_switch_ticks(thread)) : 0;
        find_last_call(&ending, thread, open_ticks);
        if (!process->run_is_closed)
            close_ledger(thread, open_ticks);
    }
    if (!process->run_is_closed) {
        process->run_end_ticks = end_ticks;
        process->real_end_ticks = real_end_ticks;
    }
    table_release(&ending.sites);
}
