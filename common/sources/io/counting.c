#include "common/sources/io/counting.h"

#include "common/core/jump.h"
#include "common/sources/io/callers.h"
#include "common/sources/io/descriptors.h"
#include "common/sources/io/slow_work.h"
#include "common/sources/openmp/source.h"

/* The kernel puts more than this on the stack before it runs a handler. */
enum { SIGNAL_FRAME_BYTES = 1024 };

_Atomic bool io_is_on, io_wrappers_are_reached, io_was_missed;
FAST_THREAD_LOCAL const struct io_call *io_open_call;
FAST_THREAD_LOCAL struct io_accounts *io_quick_accounts;
_Atomic uint64_t io_run_start_ticks;
uint64_t io_recent_ticks;

static FAST_THREAD_LOCAL bool has_exited;

/* The outer call may only have been passed on to us again, by another tool or front library. Such
 * a tool's own I/O is not the program's either. */
bool io_admit_inner(struct io_call *call)
{
    uintptr_t distance = (uintptr_t)call->outer - (uintptr_t)call;
    if (distance > 0 && distance < SIGNAL_FRAME_BYTES && call->outer->self == call->outer)
        return false;
    if (io_is_called_by_core(call))
        return false;
    enum io_setting setting = distance == 0 ? IO_IN_ORDINARY_CODE : io_setting_of_call(call->outer);
    if (setting == IO_IN_ORDINARY_CODE) {
        io_abandon_call();
        call->outer = NULL;
    }
    return setting != IO_IN_OUTER_CALL;
}

struct question {
    const struct io_call *call;
    bool is_programs;
};

static void ask_who_calls(struct io_accounts *accounts, void *argument)
{
    struct question *question = argument;
    question->is_programs = io_caller_of(question->call, &accounts->steps) != IO_CALLER_NOT_PROGRAM;
}

static void attach(void *unused)
{
    (void)unused;
    thread_attach(ROLE_OTHER);
}

bool io_find_accounts(struct io_call *call)
{
    if (call->outer)
        return true;
    if (!this_thread) {
        struct question question = {call, false};
        if (!io_is_called_by_core(call))
            io_accounts_share(ask_who_calls, &question);
        if (!question.is_programs) {
            io_leave(call);
            return false;
        }
        /* Attaching allocates. */
        if (!has_exited && io_setting_of_call(NULL) == IO_IN_ORDINARY_CODE)
            io_run_slowly(attach, NULL);
    }
    /* A thread may have taken over another's. */
    if (this_thread)
        call->accounts = SOURCE_DATA(this_thread, io) ? SOURCE_DATA(this_thread, io)
                                                      : io_accounts_open(this_thread);
    return true;
}

void io_note_thread_exit(void)
{
    io_abandon_call();
    io_quick_accounts = NULL;
    has_exited = true;
}

/* Only a signal handler can find the OpenMP tool in the middle of its own use of the ledger. */
static bool may_switch_ledger(void)
{
    if (!openmp_query)
        return true;
    struct openmp_context openmp = openmp_context_now();
    return !openmp.is_recording && !openmp.is_idle;
}

void io_start_clock(struct io_call *call)
{
    call->site->timing.calls += !call->function->is_second_half;
    if (UNLIKELY(call->function->is_second_half || !may_switch_ledger()))
        return;
    struct ledger *ledger = call->accounts->ledger;
    uint64_t start_ticks = call->start_ticks && call->is_from_its_site
                               ? call->start_ticks
                               : ledger_clock_for_sample(ledger);
    uint64_t now_ticks = max_u64(start_ticks, ledger->since_ticks);
    io_mark_timed(call->accounts, call->site, call->file, call->function->operation, ledger->state,
                  now_ticks);
    ledger_switch(ledger, THREAD_IO, now_ticks);
}

/* There must be a timed site. Returns the call's time. */
static uint64_t end_timed(struct io_accounts *accounts, uint64_t now_ticks)
{
    now_ticks = max_u64(now_ticks, accounts->ledger->since_ticks);
    ledger_switch(accounts->ledger, accounts->outer_state, now_ticks);
    struct io_site_record *site = accounts->timed_site;
    uint64_t ticks = excess_u64(now_ticks, max_u64(site->open_since_ticks, io_run_start_ticks));
    io_add_timed(accounts, site, accounts->timed_file, site->operation, ticks);
    return ticks;
}

void io_end_any_timed(uint64_t now_ticks)
{
    struct io_accounts *accounts = this_thread ? SOURCE_DATA(this_thread, io) : NULL;
    if (accounts && accounts->timed_site)
        end_timed(accounts, now_ticks);
}

static struct sampled_call sampled_call_of(const struct io_accounts *accounts,
                                           struct io_site_record *site, uint64_t coarse_at_start)
{
    return (struct sampled_call){&site->timing, &site->sampled_timing, accounts->ledger,
                                 THREAD_IO,     coarse_at_start,       coarse_clock_read()};
}

void io_stop_clock(struct io_call *call)
{
    struct io_accounts *accounts = call->accounts;
    if (UNLIKELY(!accounts->timed_site))
        return;
    uint64_t ticks = end_timed(accounts, clock_ticks());
    if (call->is_sample) {
        /* Of a site's several files, each is as likely to end a gap as to be in it. */
        struct sampled_call sampled = sampled_call_of(accounts, call->site, call->coarse_at_start);
        call->file->ticks[call->function->operation] +=
            untimed_end_gap(&sampled, ticks, &accounts->thread->random);
    } else {
        untimed_leave_out(&call->site->sampled_timing);
    }
    SITE_NOTE_CALLER(call->site, SITE_IO);
}

void io_note_step(struct io_accounts *accounts, struct io_site_record *site,
                  struct io_file_record *file, uint64_t coarse_at_start)
{
    struct sampled_call sampled = sampled_call_of(accounts, site, coarse_at_start);
    ledger_bring_to_now(sampled.ledger);
    untimed_note_step(&sampled);
    file->ticks[site->operation] += untimed_take_unreported(sampled.site);
    SITE_NOTE_CALLER(site, SITE_IO);
}

struct shared_call {
    struct io_call *call;
    int64_t bytes;
};

static void count_shared(struct io_accounts *accounts, void *argument)
{
    const struct shared_call *shared = argument;
    struct io_call *call = shared->call;
    if (!io_find_records(call, accounts, 0))
        return;
    call->site->timing.calls += !call->function->is_second_half;
    call->site->timing.timed_calls = call->site->timing.calls;
    io_add_bytes(call, shared->bytes);
}

void io_finish_shared(struct io_call *call, int64_t bytes)
{
    /* The handler may have forked. */
    if (io_is_on)
        io_accounts_share(count_shared, &(struct shared_call){call, bytes});
    io_leave(call);
}

/* A reset may have come in between. */
static void take_back(uint64_t *count)
{
    *count -= *count > 0;
}

void io_move_call(struct io_call *call, uint32_t file_number)
{
    struct io_accounts *accounts = call->accounts;
    bool is_file = file_number != IO_NOT_A_FILE;
    struct io_file_record *file =
        accounts && is_file ? io_accounts_file(accounts, file_number) : NULL;
    call->file_number = file_number;
    if (accounts && (file || !is_file)) {
        take_back(&call->file->calls[call->function->operation]);
        call->file->open_since_ticks = 0;
    }
    if (file) {
        accounts->timed_file = call->file = file;
        file->calls[call->function->operation]++;
        io_note_file(call->site, file_number);
    }
    if (is_file)
        return;
    if (accounts) {
        take_back(&call->site->timing.calls);
        call->site->open_since_ticks = 0;
        /* With no switch, the time so far goes to the state before. */
        if (accounts->timed_site)
            ledger_store(&accounts->ledger->state, accounts->outer_state);
        accounts->timed_site = NULL;
        io_trace_retract(accounts);
    }
    io_leave(call);
}

void io_abandon_call(void)
{
    io_end_any_timed(clock_ticks());
    if (this_thread && SOURCE_DATA(this_thread, io))
        io_trace_abandon(SOURCE_DATA(this_thread, io));
    io_open_call = NULL;
}

void io_before_jump(const void *buffer)
{
    if (io_open_call && (uintptr_t)io_open_call < jump_limit(buffer, io_open_call))
        io_abandon_call();
}

bool io_is_in_call(uintptr_t stack_pointer)
{
    return io_open_call && (uintptr_t)io_open_call >= stack_pointer;
}
