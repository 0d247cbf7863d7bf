/* Runs the program's handler from inside ours, as the kernel would have run it. */
#ifndef MPIPROF_SOURCES_SAMPLES_SIGNAL_FORWARD_H
#define MPIPROF_SOURCES_SAMPLES_SIGNAL_FORWARD_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* What a handler was called with. */
struct delivery {
    siginfo_t *signal;
    ucontext_t *context;
    char *stack_pointer; /* its caller's */
    void *return_address;
};

#define THIS_DELIVERY(signal, context)                                                             \
    ((struct delivery){signal, context, __builtin_dwarf_cfa(), __builtin_return_address(0)})

/* Whether its arguments lie as in a frame of the kernel's. It reads neither. */
bool delivery_has_frame(const struct delivery *delivery);

/* If not, the caller is a sanitizer, or a handler that passes signals on to the one it replaced. */
bool delivery_is_from_kernel(const struct delivery *delivery);

/* With the mask and on the stack that the action asks for. It need not return. */
void signal_forward(const struct sigaction *action, const struct delivery *delivery);

#endif
