#include "common/sources/io/traced.h"

#include "common/sources/trace/events.h"

void io_trace_enter(const struct io_call *call)
{
    struct io_accounts *accounts = call->accounts;
    struct tracer *tracer = tracer_of(accounts->thread);
    if (tracer->is_busy || call->function->is_second_half)
        return;
    uint64_t site = trace_site_of(tracer, TRACED_IO, &call->site->label);
    accounts->is_in_traced_call = true;
    trace_enter(tracer, accounts, site | THREAD_IO | SITE_COUNTS,
                accounts->timed_site ? accounts->ledger->since_ticks : clock_ticks());
}

void io_trace_leave(const struct io_call *call, int64_t bytes)
{
    struct io_accounts *accounts = call->accounts;
    struct tracer *tracer = tracer_of(accounts->thread);
    enum io_operation operation = call->function->operation;
    uint64_t moved = bytes > 0 ? (uint64_t)bytes : 0;
    uint64_t written = (uint64_t)call->unseen_written + (operation == IO_WRITE ? moved : 0);
    uint64_t read = (uint64_t)call->unseen_read + (operation == IO_READ ? moved : 0);
    uint64_t nobody = trace_pair(TRACE_NO_PEER, TRACE_ANY_TAG);
    trace_leave(tracer, accounts, call->is_timed ? accounts->ledger->since_ticks : clock_ticks());
    accounts->is_in_traced_call = false;
    if (read)
        TRACE_OPERATION(tracer, OPERATION_FILE, call->file_number, nobody, written, 0, read);
    else
        TRACE_OPERATION(tracer, OPERATION_FILE, call->file_number, nobody, written);
}

void io_trace_retract(struct io_accounts *accounts)
{
    if (accounts->is_in_traced_call)
        trace_retract(tracer_of(accounts->thread), accounts, clock_ticks());
    accounts->is_in_traced_call = false;
}

void io_trace_abandon(struct io_accounts *accounts)
{
    if (accounts->is_in_traced_call)
        trace_leave(tracer_of(accounts->thread), accounts, clock_ticks());
    accounts->is_in_traced_call = false;
}
