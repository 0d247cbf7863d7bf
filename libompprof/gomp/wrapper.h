/* What the wrappers of libgomp's functions share. A file defines a macro WRAP_shape for each of its
 * shapes in gomp_entries.h, and DEFINE_WRAPPER makes each function from that. */
#ifndef MPIPROF_OMPPROF_GOMP_WRAPPER_H
#define MPIPROF_OMPPROF_GOMP_WRAPPER_H

#include "libompprof/code/range.h"
#include "libompprof/model/event.h"
#include "libompprof/plugin.h"

/* An argument or result, which passes through untouched whatever its real type. Of one that is
 * narrower, only the low bits mean anything. */
typedef uintptr_t word;

typedef void gomp_body(void *argument);

extern struct gomp_functions libgomp __attribute__((visibility("hidden")));
extern struct code_range wrappers_code __attribute__((visibility("hidden")));

#define PARAMETERS_1 word w0
#define PARAMETERS_6 PARAMETERS_1, word w1, word w2, word w3, word w4, word w5
#define PARAMETERS_7 PARAMETERS_6, word w6
#define PARAMETERS_8 PARAMETERS_7, word w7
#define PARAMETERS_9 PARAMETERS_8, word w8
#define PARAMETERS_10 PARAMETERS_9, word w9
#define PARAMETERS_11 PARAMETERS_10, word w10
#define ARGUMENTS_1 w0
#define ARGUMENTS_6 ARGUMENTS_1, w1, w2, w3, w4, w5
#define ARGUMENTS_7 ARGUMENTS_6, w6
#define ARGUMENTS_8 ARGUMENTS_7, w7
#define ARGUMENTS_9 ARGUMENTS_8, w8
#define ARGUMENTS_10 ARGUMENTS_9, w9
#define ARGUMENTS_11 ARGUMENTS_10, w10

#define DECLARE_WRAPPER(name, shape, words) word wrap_##name(PARAMETERS_##words);
GOMP_ENTRIES(DECLARE_WRAPPER)

/* WRAP_shape(call) runs `call`, which passes on w0, w1, ... and sets `result`. */
#define DEFINE_WRAPPER(name, shape, words)                                                         \
    word wrap_##name(PARAMETERS_##words)                                                           \
    {                                                                                              \
        word (*real)(PARAMETERS_##words) = libgomp.entries[ENTRY_##name];                          \
        word result;                                                                               \
        WRAP_##shape(result = real(ARGUMENTS_##words));                                            \
        return result;                                                                             \
    }

#define RETURN_ADDRESS __builtin_return_address(0)

/* A region or task is placed by its body, whose line is right where the call's often is not. */
ALWAYS_INLINE const void *address_of_body(word body)
{
    return (const void *)(body + 1);
}

ALWAYS_INLINE gomp_body *body_at(const void *address)
{
    return (gomp_body *)((word)address - 1);
}

void gomp_move_to_body(struct construct_record *record, const void *return_address);

/* GCC gives some calls no line, so that they seem to be on that of whatever code lies before them.
 * Their constructs are placed by the code that follows. */
ALWAYS_INLINE void gomp_place_by_body(struct construct_record *record, const void *return_address)
{
    if (UNLIKELY(!record->before_body))
        gomp_move_to_body(record, return_address);
}

COLD const void *gomp_tail_call_address(struct recorder *self);

/* A body that ends in a tail call returns to the wrapper that ran it. */
ALWAYS_INLINE const void *gomp_address(struct recorder *self, const void *return_address)
{
    return LIKELY(!range_holds(wrappers_code, return_address)) ? return_address
                                                               : gomp_tail_call_address(self);
}

#endif
