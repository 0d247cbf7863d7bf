/* The one wrapper of all Fortran bindings. It notes the function and the program's return address
 * and calls the MPI's binding, which converts handles and sentinels and calls C. The C wrapper
 * finds the note and does the counting, so the rules never see a Fortran argument. */
#include "common/runtime/process.h"
#include "libmpiprof/backend/wrappers.h"

typedef struct fortran_result binding_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word);

/* Some bindings do their work without C, or call another function for it. `start_ticks` is 0 if
 * that came as a surprise. */
COLD static void count_directly(uint64_t key, uint64_t start_ticks)
{
    uint64_t end_ticks = clock_ticks();
    struct thread *thread = this_thread;
    struct mpi_site_record *site = thread ? call_site(thread, key) : NULL;
    if (!site)
        return;
    site->timing.calls++;
    if (!start_ticks)
        return;
    /* Any time before the ledger's last switch is already charged, to a callback's own calls. */
    struct ledger *ledger = &thread->record->ledger;
    start_ticks = max_u64(start_ticks, ledger->since_ticks);
    enum thread_state state = ledger_switch(ledger, THREAD_MPI, start_ticks);
    ledger_switch(ledger, state, end_ticks);
    timing_add(&site->timing, end_ticks - start_ticks);
}

struct fortran_result wrap_fortran(mpi_word a0, mpi_word a1, mpi_word a2, mpi_word a3, mpi_word a4,
                                   mpi_word a5, mpi_word symbol, const void *return_address,
                                   mpi_word a6, mpi_word a7, mpi_word a8, mpi_word a9, mpi_word a10,
                                   mpi_word a11, mpi_word a12, mpi_word a13, mpi_word a14,
                                   mpi_word a15)
{
    struct fortran_binding *binding = &mpi_library.fortran[symbol];
    enum mpi_function counted_as = function_counted_as(binding->function);
    binding_function *next = (binding_function *)binding->next;
    struct call_context outer;
    if (UNLIKELY(call_context.frame)) {
        call_drop_abandoned(&outer);
        /* One binding may call another, as mpi_f08's call those of mpif.h. */
        if (call_context.awaited == counted_as + 1)
            return next(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15);
    }
    if (UNLIKELY(!this_thread) && process_start())
        thread_attach(ROLE_APPLICATION);

    outer = call_context;
    call_context = (struct call_context){.frame = &outer,
                                         .fortran_return_address = return_address,
                                         .awaited = (uint16_t)(counted_as + 1),
                                         .mode = IN_FORTRAN_BINDING};
    bool reached_c = __atomic_load_n(&binding->reaches_c, __ATOMIC_RELAXED);
    uint64_t start_ticks = LIKELY(reached_c) ? 0 : clock_ticks();
    struct fortran_result result =
        next(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15);

    bool reaches_c = call_context.awaited == 0;
    call_context_restore(&outer, call_context.nested_ticks);
    if (UNLIKELY(reaches_c != reached_c))
        __atomic_store_n(&binding->reaches_c, reaches_c, __ATOMIC_RELAXED);
    if (UNLIKELY(!reaches_c))
        count_directly(mpi_site_key(counted_as, return_address), start_ticks);
    return result;
}
