/* The calls that a thread has open. Not each is closed by an exit hook: longjmp skips them, as do
 * exceptions in clang's code. So the real stack pointer decides which are still open. */
#ifndef MPIPROF_SOURCES_CALLS_SHADOW_STACK_H
#define MPIPROF_SOURCES_CALLS_SHADOW_STACK_H

#include "common/core/unwind/walk.h"
#include "common/sources/calls/arcs.h"

/* One call of a hook. */
struct hook_call {
    uintptr_t function;
    uintptr_t call_site; /* the return address of the function, or of the one it is inlined in */
    uintptr_t hook_site; /* the hook's own return address */
    uintptr_t stack;     /* the stack pointer that the hook returns with */
};

struct open_call {
    struct arc *arc;
    uintptr_t call_site;
    uintptr_t hook_site;
    /* An inlined call has these from the function that it is inlined in. */
    uintptr_t body_hook_site;
    uintptr_t stack;
};

struct shadow_stack {
    struct open_call *top;
    struct open_call *base; /* stands for the uninstrumented code that the thread started in */
    struct open_call *end;
    struct arc base_arc;
    struct call_arc_record base_record;
    struct arcs arcs;
    struct walk_cache walk_cache;
};

/* Readies a zeroed structure. False when out of memory. */
bool shadow_stack_init(struct shadow_stack *stack);

enum enter_result { ENTER_COUNTED, ENTER_NOT_RECORDING, ENTER_OUT_OF_MEMORY };

enum enter_result shadow_stack_enter(struct shadow_stack *stack, const struct hook_call *call);

/* Ignores the exit of a call that is not open. */
void shadow_stack_exit(struct shadow_stack *stack, const struct hook_call *call);

void shadow_stack_close_all(struct shadow_stack *stack);

#endif
