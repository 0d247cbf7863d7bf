/* The calls that a thread has open. Not each is closed by an exit hook: longjmp skips them, as do
 * exceptions in clang's code. So the real stack pointer decides which are still open.
 * Nothing here calls malloc: the instrumented code may be an allocator, or a signal handler. */
#ifndef MPIPROF_SOURCES_CALLS_SHADOW_STACK_H
#define MPIPROF_SOURCES_CALLS_SHADOW_STACK_H

#include "common/core/unwind/walk.h"
#include "common/sources/calls/rows.h"

enum { ARC_BUCKETS = 4096 };

struct arc {
    uintptr_t callee;
    uintptr_t caller; /* 0 for a thread's outermost calls */
    struct arc *next_in_bucket;
    struct call_arc_record *record;
    struct arc *first_into_callee;
    struct arc *next_by_callee; /* links the arcs that are their own first_into_callee */
    size_t open_calls;          /* of the callee by any caller, kept in first_into_callee */
    uintptr_t step_bytes; /* from the caller's stack pointer to the callee's, when last checked */
};

/* One thread's arcs from caller to callee. A zeroed structure holds none. */
struct arcs {
    struct arc *buckets[ARC_BUCKETS];
    struct arc *by_callee[ARC_BUCKETS];
    struct arc *spare;
    size_t spare_count;
    struct block *open_block;
};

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
