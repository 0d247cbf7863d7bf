#include "libmpiprof/backend/fortran.h"

#include "common/core/control/control.h"
#include "common/core/process.h"
#include "common/sources/labels/pcontrol.h"
#include "libmpiprof/backend/wrappers.h"

typedef struct fortran_result binding_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                                               mpi_word);

/* For a binding that does its work without the C function. `start_ticks` is 0 if the call was not
 * timed, because the binding's last call did reach C. */
COLD static void count_directly(uint64_t key, uint64_t start_ticks)
{
    uint64_t end_ticks = clock_ticks();
    struct thread *thread = this_thread;
    struct mpi_site_record *site = thread && !profiling_is_stopped ? call_site(thread, key) : NULL;
    if (!site)
        return;
    site->timing.calls++;
    untimed_leave_out(&site->sampled_timing);
    struct tracer *tracer = tracer_of(thread);
    if (tracer) {
        trace_enter(tracer, site, call_site_word(tracer, site, site_key_id(key) - 1),
                    start_ticks ? start_ticks : end_ticks);
        trace_leave(tracer, site, end_ticks);
    }
    if (!start_ticks)
        return;
    /* Any time before the ledger's last switch is already charged, to a callback's own calls. */
    struct ledger *ledger = &thread->record->ledger;
    start_ticks = max_u64(start_ticks, ledger->since_ticks);
    enum thread_state state = ledger_switch(ledger, THREAD_MPI, start_ticks);
    ledger_switch(ledger, state, end_ticks);
    timing_add(&site->timing, end_ticks - start_ticks);
    SITE_NOTE_CALLER(site, SITE_MPI);
}

#define ARGUMENTS FORTRAN_ARGUMENTS(binding, return_address)

/* A tail call would reuse the stack arguments, among which is the program's return address. */
ALWAYS_INLINE struct fortran_result without_tail_call(struct fortran_result result)
{
    __asm__ volatile("" ::: "memory");
    return result;
}

ALWAYS_INLINE struct fortran_result call_binding(const struct fortran_binding *binding,
                                                 FORTRAN_PARAMETERS)
{
    (void)symbol, (void)return_address;
#if defined(__aarch64__)
    /* Such a struct comes back in two integer registers there. */
    if (binding->function == FUNCTION_Wtime || binding->function == FUNCTION_Wtick)
        return (struct fortran_result){.real = ((double (*)(void))binding->next)()};
#endif
    return without_tail_call(((binding_function *)watch_for_unwinding(binding->next))(
        a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15));
}

NOT_INLINE struct fortran_result binding_call_generally(FORTRAN_PARAMETERS)
{
    struct fortran_binding *binding = (struct fortran_binding *)symbol;
    /* One binding may call another, as mpi_f08's call those of mpif.h. */
    if (call_context.frame && call_context.awaited == binding->function + 1)
        return call_binding(binding, ARGUMENTS);
    struct binding_call call;
    call_context_check((uintptr_t)&call.frame);
    if (!this_thread && process_start())
        thread_attach(ROLE_APPLICATION);

    call.outer = call_context;
    call_context = (struct call_context){.binding_is_nested = call.outer.frame != NULL};
    binding_note(&call.frame, binding->function, return_address);
    uint64_t start_ticks = clock_ticks();
    struct fortran_result result = call_binding(binding, ARGUMENTS);

    bool reaches_c = call_context.awaited == 0;
    call_context_restore(&call.outer, call_context.nested_ticks);
    /* Its name never reaches C, so each of its calls must come this way. */
    bool may_have_name = binding->function == FUNCTION_Pcontrol;
    if (!may_have_name && reaches_c != __atomic_load_n(&binding->reaches_c, __ATOMIC_RELAXED))
        __atomic_store_n(&binding->reaches_c, reaches_c, __ATOMIC_RELAXED);
    if (!reaches_c)
        count_directly(mpi_site_key(binding->function, return_address), start_ticks);
    if (may_have_name) {
        pcontrol_label_fortran(*(const int *)a0, a1, (uint32_t)a2, return_address);
        pcontrol_clear_name();
    }
    return result;
}

void binding_count_untimed(void)
{
    uint64_t key = mpi_site_key(call_context.awaited - 1, call_context.fortran_return_address);
    call_context.awaited = 0;
    count_directly(key, 0);
}

struct fortran_result wrap_fortran(FORTRAN_PARAMETERS)
{
    const struct fortran_binding *binding = &mpi_library.fortran[symbol];
    struct call_frame frame;
    if (!binding_enter(&frame, binding, binding->function, return_address))
        return without_tail_call(binding_call_generally(ARGUMENTS));
    struct fortran_result result = call_binding(binding, ARGUMENTS);
    binding_leave();
    return result;
}
