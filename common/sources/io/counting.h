/* The steps by which a call is counted and timed: admit, enter, start and finish. What the usual
 * call needs is inline, and the rest is in counting.c.
 *
 * A call in a signal handler may have interrupted the use of its thread's records or ledger, or be
 * the first on a thread that cannot be attached just then. It is counted in the shared accounts as
 * it finishes, and its time stays with whatever it interrupted. */
#ifndef MPIPROF_SOURCES_IO_COUNTING_H
#define MPIPROF_SOURCES_IO_COUNTING_H

#include "common/core/new_thread.h"
#include "common/sources/io/quick.h"
#include "common/sources/io/traced.h"
#include "common/sources/mpi/source.h"

/* How long a site's calls on a descriptor stay quick. */
extern uint64_t io_recent_ticks;

bool io_admit_inner(struct io_call *call);
bool io_find_accounts(struct io_call *call);
void io_start_clock(struct io_call *call);
void io_stop_clock(struct io_call *call);
void io_finish_shared(struct io_call *call, int64_t bytes);

/* Puts a call that has started on another file. With IO_NOT_A_FILE it is taken back, and left. */
void io_move_call(struct io_call *call, uint32_t file_number);

/* The thread may not be attached again. */
void io_note_thread_exit(void);

/* Whether the call may be the program's, as far as can be told from its thread. */
ALWAYS_INLINE bool io_admit(struct io_call *call)
{
    if (UNLIKELY(profiling_is_stopped || surroundings_depth || thread_is_hidden ||
                 mpi_wrapper_frame()))
        return false;
    call->outer = io_open_call;
    return LIKELY(!call->outer) || io_admit_inner(call);
}

ALWAYS_INLINE void io_leave(const struct io_call *call)
{
    atomic_signal_fence(memory_order_seq_cst);
    io_open_call = call->outer;
}

/* Sets call->accounts. False if the call is not the program's; it is then left already. */
ALWAYS_INLINE bool io_enter(struct io_call *call)
{
    call->self = call;
    call->start_ticks = 0;
    call->unseen_read = call->unseen_written = 0;
    atomic_signal_fence(memory_order_seq_cst);
    io_open_call = call;
    atomic_signal_fence(memory_order_seq_cst);
    call->accounts = LIKELY(this_thread && !call->outer) ? SOURCE_DATA(this_thread, io) : NULL;
    return LIKELY(call->accounts) || io_find_accounts(call);
}

ALWAYS_INLINE void io_note_file(struct io_site_record *site, uint32_t number)
{
    if (LIKELY(site->least_file == number) || number == IO_NO_FILE)
        return;
    if (number < site->least_file || !site->least_file)
        site->least_file = number;
    if (number > site->greatest_file)
        site->greatest_file = number;
}

/* Sets the call's site and file, and counts it with the file. */
ALWAYS_INLINE bool io_find_records(struct io_call *call, struct io_accounts *accounts,
                                   uint64_t named_region)
{
    struct io_site_record *site = table_find(
        &accounts->sites, io_site_key(call->function, call->return_address, named_region));
    call->is_from_its_site = site != NULL;
    if (!site)
        site = io_accounts_find_site(accounts, call, named_region);
    struct io_file_record *file = site ? io_accounts_file(accounts, call->file_number) : NULL;
    if (UNLIKELY(!file))
        return false;
    call->site = site;
    call->file = file;
    io_note_file(site, call->file_number);
    file->calls[call->function->operation]++;
    return true;
}

/* Returns as io_enter() does. A cheap call is timed only as sampled timing asks. */
ALWAYS_INLINE bool io_start(struct io_call *call, uint32_t file_number, bool is_cheap)
{
    struct io_accounts *accounts = call->accounts;
    call->file_number = file_number;
    if (UNLIKELY(!accounts))
        return true;
    if (UNLIKELY(!io_find_records(call, accounts, accounts->thread->named_region))) {
        io_leave(call);
        return false;
    }
    /* Untimed calls are taken to run in useful work. */
    call->is_sample = is_cheap && accounts->ledger->state == THREAD_USEFUL;
    call->is_timed = !call->is_sample || !timing_skips_call(&call->site->timing);
    if (is_cheap)
        call->coarse_at_start = coarse_clock_read();
    if (call->is_timed)
        io_start_clock(call);
    if (UNLIKELY(SOURCE_DATA(accounts->thread, trace)))
        io_trace_enter(call);
    return true;
}

/* Lets the site's next call on this descriptor or stream be a quick one. */
ALWAYS_INLINE void io_remember(const struct io_call *call, uintptr_t subject,
                               struct io_descriptor *descriptor)
{
    struct io_accounts *accounts = call->accounts;
    if (!accounts || !call->is_from_its_site || SOURCE_DATA(accounts->thread, trace))
        return;
    uint64_t key =
        io_site_key(call->function, call->return_address, accounts->thread->named_region);
    uint64_t until_ticks = accounts->ledger->since_ticks + io_recent_ticks;
    *io_recent_of(accounts, key, subject) = (struct io_recent){
        key, subject, call->site, call->file, descriptor, call->file_number, until_ticks};
    io_quick_accounts = accounts;
}

ALWAYS_INLINE void io_add_bytes(const struct io_call *call, int64_t bytes)
{
    enum io_operation operation = call->function->operation;
    if (!call->function->is_second_half)
        io_add_size(call->site, operation, bytes);
    bytes = bytes > 0 ? bytes : 0;
    io_add_moved(call->site, call->file, IO_READ,
                 call->unseen_read + (operation == IO_READ ? bytes : 0));
    io_add_moved(call->site, call->file, IO_WRITE,
                 call->unseen_written + (operation == IO_WRITE ? bytes : 0));
}

/* Also leaves the call. */
ALWAYS_INLINE void io_finish(struct io_call *call, int64_t bytes)
{
    if (UNLIKELY(!call->accounts)) {
        io_finish_shared(call, bytes);
        return;
    }
    if (call->is_timed)
        io_stop_clock(call);
    else if (UNLIKELY(coarse_clock_read() != call->coarse_at_start))
        io_note_step(call->accounts, call->site, call->file, call->coarse_at_start);
    if (UNLIKELY(call->accounts->is_in_traced_call))
        io_trace_leave(call, bytes);
    io_add_bytes(call, bytes);
    io_leave(call);
}

#endif
