/* The hot path, which is inlined into the wrappers: a call in useful work, from a site that has
 * lately made one on the same descriptor or stream. Any other goes the general way, in calls.h.
 * Both count and time by the functions here. Of its struct io_call, a quick call sets only `self`.
 */
#ifndef MPIPROF_SOURCES_IO_QUICK_H
#define MPIPROF_SOURCES_IO_QUICK_H

#include "common/core/control/control.h"
#include "common/core/untimed.h"
#include "common/sources/io/accounts.h"
#include "common/sources/io/descriptors.h"
#include "common/sources/samples/site_callers.h"

/* The innermost call that counts on this thread, or NULL. */
extern FAST_THREAD_LOCAL const struct io_call *io_open_call CORE_SYMBOL(io_open_call);

/* The thread's, once they have a recent call. */
extern FAST_THREAD_LOCAL struct io_accounts *io_quick_accounts CORE_SYMBOL(io_quick_accounts);

/* A call that was open then gets only its later time. */
extern _Atomic uint64_t io_run_start_ticks CORE_SYMBOL(io_run_start_ticks);

/* For an untimed call during which the coarse clock moved. */
void io_note_step(struct io_accounts *accounts, struct io_site_record *site,
                  struct io_file_record *file, uint64_t coarse_at_start) CORE_SYMBOL(io_note_step);

ALWAYS_INLINE void io_add_size(struct io_site_record *site, enum io_operation operation,
                               int64_t bytes)
{
    if (operation != IO_READ && operation != IO_WRITE)
        return;
    if (LIKELY(bytes > 0))
        site->sizes[min_u64(64 - (size_t)__builtin_clzll((uint64_t)bytes), IO_SIZE_BARS - 1)]++;
    else if (bytes == 0)
        site->sizes[0]++;
}

ALWAYS_INLINE void io_add_moved(struct io_site_record *site, struct io_file_record *file,
                                enum io_operation operation, int64_t bytes)
{
    if (LIKELY(bytes > 0) && operation == IO_READ) {
        site->bytes_read += (uint64_t)bytes;
        file->bytes_read += (uint64_t)bytes;
    } else if (LIKELY(bytes > 0) && operation == IO_WRITE) {
        site->bytes_written += (uint64_t)bytes;
        file->bytes_written += (uint64_t)bytes;
    }
}

/* The ledger's switch must follow. */
ALWAYS_INLINE void io_mark_timed(struct io_accounts *accounts, struct io_site_record *site,
                                 struct io_file_record *file, enum io_operation operation,
                                 enum thread_state state, uint64_t now_ticks)
{
    accounts->timed_file = file;
    accounts->outer_state = state;
    file->open_operation = operation;
    site->open_since_ticks = file->open_since_ticks = now_ticks;
    /* From here on, a signal handler that jumps out finds all that it needs. */
    atomic_signal_fence(memory_order_seq_cst);
    accounts->timed_site = site;
    atomic_signal_fence(memory_order_seq_cst);
}

/* After the ledger's switch back. */
ALWAYS_INLINE void io_add_timed(struct io_accounts *accounts, struct io_site_record *site,
                                struct io_file_record *file, enum io_operation operation,
                                uint64_t ticks)
{
    accounts->timed_site = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    site->open_since_ticks = file->open_since_ticks = 0;
    if (UNLIKELY(ticks > site->timing.max_ticks))
        site->timing.max_ticks = ticks;
    site->timing.ticks += ticks;
    site->timing.timed_calls++;
    file->ticks[operation] += ticks;
}

/* Ends the thread's timed call, if it has one. */
COLD void io_end_any_timed(uint64_t now_ticks) CORE_SYMBOL(io_end_any_timed);

/* The room in a stream's buffer. One that is flushed at each line, or has no buffer, shows none. */
ALWAYS_INLINE bool io_stays_in_buffer(const FILE *stream, enum io_operation operation, size_t bytes)
{
    ptrdiff_t room = operation == IO_READ ? stream->_IO_read_end - stream->_IO_read_ptr
                                          : stream->_IO_write_end - stream->_IO_write_ptr;
    return room >= 0 && bytes <= (size_t)room;
}

ALWAYS_INLINE struct io_recent *io_recent_of(struct io_accounts *accounts, uint64_t key,
                                             uintptr_t subject)
{
    uint32_t hash = (uint32_t)(key + subject) * (uint32_t)(GOLDEN_MULTIPLIER >> 32);
    return &accounts->recent[hash >> (32 - IO_RECENT_BITS)];
}

ALWAYS_INLINE void io_quick_leave(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    io_open_call = NULL;
}

/* With a result, the call is open. It opens first, so that no handler can replace the result. */
ALWAYS_INLINE const struct io_recent *io_quick_enter(struct io_accounts *accounts,
                                                     struct io_call *call,
                                                     const struct io_function *function,
                                                     const void *return_address, uintptr_t subject)
{
    if (UNLIKELY(!accounts || io_open_call))
        return NULL;
    call->self = call;
    atomic_signal_fence(memory_order_seq_cst);
    io_open_call = call;
    atomic_signal_fence(memory_order_seq_cst);
    uint64_t key = io_site_key(function, (uintptr_t)return_address, accounts->thread->named_region);
    const struct io_recent *recent = io_recent_of(accounts, key, subject);
    if (LIKELY(recent->key == key && recent->subject == subject &&
               recent->descriptor->file == recent->file_number &&
               accounts->ledger->state == THREAD_USEFUL))
        return recent;
    io_quick_leave();
    return NULL;
}

/* What a quick call on a descriptor keeps in registers. */
struct io_quick {
    struct io_accounts *accounts;
    struct io_site_record *site;
    struct io_file_record *file;
    uint64_t start_ticks;
};

/* False if nothing was done. Otherwise io_quick_end() must follow. */
ALWAYS_INLINE bool io_quick_begin(struct io_quick *quick, struct io_call *call,
                                  const struct io_function *function, const void *return_address,
                                  int descriptor)
{
    struct io_accounts *accounts = io_quick_accounts;
    if (UNLIKELY(!accounts))
        return false;
    /* First, so that the look-up runs while the processor is busy with this. */
    uint64_t counter = clock_counter();
    const struct io_recent *recent =
        io_quick_enter(accounts, call, function, return_address, (unsigned)descriptor);
    if (UNLIKELY(!recent))
        return false;
    bool is_plain = LIKELY(clock_is_plain()); /* so there has been no stop */
    *quick = (struct io_quick){accounts, recent->site, recent->file,
                               is_plain ? counter : clock_ticks_slowly(counter)};
    struct ledger *ledger = accounts->ledger;
    if (UNLIKELY((!is_plain && profiling_is_stopped) || io_may_be_child ||
                 quick->start_ticks >= recent->until_ticks ||
                 quick->start_ticks < ledger->since_ticks)) {
        io_quick_leave();
        return false;
    }
    quick->site->timing.calls++;
    quick->file->calls[function->operation]++;
    io_mark_timed(accounts, quick->site, quick->file, function->operation, THREAD_USEFUL,
                  quick->start_ticks);
    ledger_switch_from(ledger, THREAD_USEFUL, THREAD_IO, quick->start_ticks);
    return true;
}

ALWAYS_INLINE void io_quick_end(const struct io_quick *quick, const struct io_function *function,
                                int64_t bytes)
{
    uint64_t now_ticks = clock_ticks();
    struct ledger *ledger = quick->accounts->ledger;
    /* A signal handler may have seemed to leave the call, and a reset may have come. */
    if (LIKELY(ledger->since_ticks == quick->start_ticks && now_ticks >= quick->start_ticks &&
               quick->start_ticks >= io_run_start_ticks)) {
        ledger_switch_from(ledger, THREAD_IO, THREAD_USEFUL, now_ticks);
        io_add_timed(quick->accounts, quick->site, quick->file, function->operation,
                     now_ticks - quick->start_ticks);
    } else {
        io_end_any_timed(now_ticks);
    }
    io_add_size(quick->site, function->operation, bytes);
    io_add_moved(quick->site, quick->file, function->operation, bytes);
    SITE_NOTE_CALLER(quick->site, SITE_IO);
    io_quick_leave();
}

/* For a read or write that stays in the buffer and is not to be timed. NULL if nothing was done. */
ALWAYS_INLINE const struct io_recent *io_quick_begin_stream(struct io_call *call,
                                                            const struct io_function *function,
                                                            const void *return_address,
                                                            const FILE *stream, size_t bytes)
{
    const struct io_recent *recent =
        io_quick_enter(io_quick_accounts, call, function, return_address, (uintptr_t)stream);
    if (UNLIKELY(!recent))
        return NULL;
    bool has_seen_all = function->operation == IO_READ
                            ? recent->descriptor->read_at == stream->_IO_read_ptr
                            : recent->descriptor->write_at == stream->_IO_write_ptr;
    if (LIKELY(has_seen_all && !profiling_is_stopped &&
               io_stays_in_buffer(stream, function->operation, bytes) &&
               timing_skips_call(&recent->site->timing)))
        return recent;
    io_quick_leave();
    return NULL;
}

/* `coarse_at_start` matters only if the function's bytes were a guess, so that it may have reached
 * the kernel after all. */
ALWAYS_INLINE void io_quick_end_stream(const struct io_recent *recent,
                                       const struct io_function *function, const FILE *stream,
                                       int64_t bytes, uint64_t coarse_at_start)
{
    struct io_site_record *site = recent->site;
    struct io_file_record *file = recent->file;
    if (function->operation == IO_READ)
        atomic_store_explicit(&recent->descriptor->read_at, stream->_IO_read_ptr,
                              memory_order_relaxed);
    else
        atomic_store_explicit(&recent->descriptor->write_at, stream->_IO_write_ptr,
                              memory_order_relaxed);
    file->calls[function->operation]++;
    io_add_size(site, function->operation, bytes);
    io_add_moved(site, file, function->operation, bytes);
    if (function->guesses_bytes && UNLIKELY(coarse_clock_read() != coarse_at_start) &&
        io_quick_accounts)
        io_note_step(io_quick_accounts, site, file, coarse_at_start);
    io_quick_leave();
}

#endif
