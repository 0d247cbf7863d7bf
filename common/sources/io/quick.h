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
    if (bytes < 0 || (operation != IO_READ && operation != IO_WRITE))
        return;
    size_t bar = bytes ? 64 - (size_t)__builtin_clzll((uint64_t)bytes) : 0;
    site->sizes[min_u64(bar, IO_SIZE_BARS - 1)]++;
}

ALWAYS_INLINE void io_add_moved(struct io_site_record *site, struct io_file_record *file,
                                enum io_operation operation, int64_t bytes)
{
    if (bytes > 0 && operation == IO_READ) {
        site->bytes_read += (uint64_t)bytes;
        file->bytes_read += (uint64_t)bytes;
    } else if (bytes > 0 && operation == IO_WRITE) {
        site->bytes_written += (uint64_t)bytes;
        file->bytes_written += (uint64_t)bytes;
    }
}

ALWAYS_INLINE void io_begin_timed(struct io_accounts *accounts, struct io_site_record *site,
                                  struct io_file_record *file, enum io_operation operation,
                                  enum thread_state state, uint64_t start_ticks)
{
    struct ledger *ledger = accounts->ledger;
    accounts->timed_file = file;
    accounts->outer_state = state;
    file->open_operation = operation;
    uint64_t now_ticks = max_u64(start_ticks, ledger->since_ticks);
    site->open_since_ticks = file->open_since_ticks = now_ticks;
    /* From here on, a signal handler that jumps out finds all that it needs. */
    atomic_signal_fence(memory_order_seq_cst);
    accounts->timed_site = site;
    atomic_signal_fence(memory_order_seq_cst);
    ledger_switch_from(ledger, state, THREAD_IO, now_ticks);
}

/* There must be a timed site. Returns the call's time. */
ALWAYS_INLINE uint64_t io_end_timed(struct io_accounts *accounts, enum io_operation operation)
{
    uint64_t now_ticks = max_u64(clock_ticks(), accounts->ledger->since_ticks);
    ledger_switch(accounts->ledger, accounts->outer_state, now_ticks);
    struct io_site_record *site = accounts->timed_site;
    struct io_file_record *file = accounts->timed_file;
    uint64_t ticks = excess_u64(now_ticks, max_u64(site->open_since_ticks, io_run_start_ticks));
    accounts->timed_site = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    site->open_since_ticks = file->open_since_ticks = 0;
    timing_add(&site->timing, ticks);
    file->ticks[operation] += ticks;
    return ticks;
}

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
    return &accounts->recent[table_hash(key + subject) % IO_RECENT_COUNT];
}

ALWAYS_INLINE void io_quick_leave(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    io_open_call = NULL;
}

/* With a result, the call is open. It opens first, so that no handler can replace the result. */
ALWAYS_INLINE const struct io_recent *io_quick_enter(struct io_call *call,
                                                     const struct io_function *function,
                                                     const void *return_address, uintptr_t subject)
{
    struct io_accounts *accounts = io_quick_accounts;
    if (UNLIKELY(!accounts || io_open_call || profiling_is_stopped))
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

/* NULL if nothing was done. Otherwise io_quick_end() must follow. */
ALWAYS_INLINE const struct io_recent *io_quick_begin(struct io_call *call,
                                                     const struct io_function *function,
                                                     const void *return_address, int descriptor)
{
    const struct io_recent *recent =
        io_quick_enter(call, function, return_address, (unsigned)descriptor);
    if (UNLIKELY(!recent))
        return NULL;
    if (UNLIKELY(!io_descriptor_file(recent->descriptor, coarse_clock_read()))) {
        io_quick_leave();
        return NULL;
    }
    recent->site->timing.calls++;
    recent->file->calls[function->operation]++;
    io_begin_timed(io_quick_accounts, recent->site, recent->file, function->operation,
                   THREAD_USEFUL, clock_ticks());
    return recent;
}

ALWAYS_INLINE void io_quick_end(const struct io_recent *recent, const struct io_function *function,
                                int64_t bytes)
{
    /* A signal handler may have forked, or seemed to leave the call. */
    struct io_accounts *accounts = io_quick_accounts;
    if (LIKELY(accounts && accounts->timed_site))
        io_end_timed(accounts, function->operation);
    io_add_size(recent->site, function->operation, bytes);
    io_add_moved(recent->site, recent->file, function->operation, bytes);
    io_quick_leave();
}

/* As above, for a read or write that stays in the buffer and is not to be timed. */
ALWAYS_INLINE const struct io_recent *io_quick_begin_stream(struct io_call *call,
                                                            const struct io_function *function,
                                                            const void *return_address,
                                                            const FILE *stream, size_t bytes)
{
    const struct io_recent *recent =
        io_quick_enter(call, function, return_address, (uintptr_t)stream);
    if (UNLIKELY(!recent))
        return NULL;
    bool has_seen_all = function->operation == IO_READ
                            ? recent->descriptor->read_at == stream->_IO_read_ptr
                            : recent->descriptor->write_at == stream->_IO_write_ptr;
    if (LIKELY(has_seen_all && io_stays_in_buffer(stream, function->operation, bytes) &&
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
