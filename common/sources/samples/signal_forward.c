#include "common/sources/samples/signal_forward.h"

#include "common/sources/samples/signal_set.h"

#include <stddef.h>
#include <string.h>

/* The saved vector registers need that much. */
enum { FRAME_ALIGNMENT = 64 };

#if defined(__x86_64__)
enum { RED_ZONE_BYTES = 128, RETURN_ADDRESS_BYTES = 8 };

bool delivery_has_frame(const struct delivery *delivery)
{
    enum { KERNELS_CONTEXT_BYTES = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t) };
    return (uintptr_t)delivery->signal - (uintptr_t)delivery->context == KERNELS_CONTEXT_BYTES;
}

bool delivery_is_from_kernel(const struct delivery *delivery)
{
    return delivery->stack_pointer == (char *)delivery->context && delivery_has_frame(delivery);
}

static uintptr_t interrupted_stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static void move_pointers(ucontext_t *context, ptrdiff_t distance)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((char *)context->uc_mcontext.fpregs + distance);
}

static void enter(const struct sigaction *action, const struct delivery *delivery)
{
    __asm__ volatile("mov %0, %%rsp; jmp *%1"
                     :
                     : "r"(delivery->stack_pointer - RETURN_ADDRESS_BYTES),
                       "r"(action->sa_sigaction), "D"(SAMPLE_SIGNAL), "S"(delivery->signal),
                       "d"(delivery->context), "a"(0)
                     : "memory");
}
#else
enum { RED_ZONE_BYTES = 0, RETURN_ADDRESS_BYTES = 0 };

bool delivery_has_frame(const struct delivery *delivery)
{
    return (uintptr_t)delivery->context - (uintptr_t)delivery->signal == sizeof(siginfo_t);
}

bool delivery_is_from_kernel(const struct delivery *delivery)
{
    return delivery->stack_pointer == (char *)delivery->signal && delivery_has_frame(delivery);
}

static uintptr_t interrupted_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

/* One of the records points to the registers that the context has no room for. */
static void move_pointers(ucontext_t *context, ptrdiff_t distance)
{
    enum { EXTRA_RECORD = 0x45585401 };
    struct record {
        uint32_t kind, bytes;
        char *extra;
    } *record = (void *)context->uc_mcontext.__reserved;
    while (record->kind && record->kind != EXTRA_RECORD)
        record = (void *)((char *)record + record->bytes);
    if (record->kind)
        record->extra += distance;
}

static void enter(const struct sigaction *action, const struct delivery *delivery)
{
    register long number __asm__("x0") = SAMPLE_SIGNAL;
    register void *signal __asm__("x1") = delivery->signal;
    register void *context __asm__("x2") = delivery->context;
    register void *stack_pointer __asm__("x3") = delivery->stack_pointer;
    register void *return_address __asm__("x4") = delivery->return_address;
    register uint64_t frame_pointer __asm__("x5") = delivery->context->uc_mcontext.regs[29];
    register void *handler __asm__("x16") = (void *)action->sa_sigaction;
    __asm__ volatile("mov sp, x3; mov x30, x4; mov x29, x5; br x16"
                     :
                     : "r"(number), "r"(signal), "r"(context), "r"(stack_pointer),
                       "r"(return_address), "r"(frame_pointer), "r"(handler)
                     : "memory");
}
#endif

static bool is_on(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

static bool has_changed_stacks(const struct delivery *delivery)
{
    const stack_t *alternate = &delivery->context->uc_stack;
    return is_on(alternate, (uintptr_t)delivery->stack_pointer) &&
           !is_on(alternate, interrupted_stack_pointer(delivery->context));
}

/* The kernel's frame reaches to the top of the alternate stack. With a copy on the thread's own,
 * the handler has the room that it expects, and may be unwound, or left and resumed. */
static struct delivery move_to_interrupted_stack(const struct delivery *delivery)
{
    const stack_t *alternate = &delivery->context->uc_stack;
    char *frame = delivery->stack_pointer - RETURN_ADDRESS_BYTES;
    char *top = (char *)alternate->ss_sp + alternate->ss_size;
    uintptr_t new_top = interrupted_stack_pointer(delivery->context) - RED_ZONE_BYTES;
    ptrdiff_t distance = (ptrdiff_t)(new_top - (uintptr_t)top) & -FRAME_ALIGNMENT;
    memcpy(frame + distance, frame, (size_t)(top - frame));
    struct delivery moved = {(void *)((char *)delivery->signal + distance),
                             (void *)((char *)delivery->context + distance),
                             delivery->stack_pointer + distance, delivery->return_address};
    move_pointers(moved.context, distance);
    return moved;
}

static void take_mask(const struct sigaction *action, const ucontext_t *context)
{
    uint64_t interrupted = signals_word(&context->uc_sigmask) & ~SAMPLE_BIT;
    uint64_t itself = action->sa_flags & SA_NODEFER ? 0 : SAMPLE_BIT;
    signals_mask(SIG_SETMASK, interrupted | signals_word(&action->sa_mask) | itself);
}

void signal_forward(const struct sigaction *action, const struct delivery *delivery)
{
    if (!delivery_is_from_kernel(delivery)) {
        take_mask(action, delivery->context);
        action->sa_sigaction(SAMPLE_SIGNAL, delivery->signal, delivery->context);
        return;
    }
    struct delivery final = !(action->sa_flags & SA_ONSTACK) && has_changed_stacks(delivery)
                                ? move_to_interrupted_stack(delivery)
                                : *delivery;
    take_mask(action, final.context);
    enter(action, &final);
}
