/* The shape of the wrappers of POSIX and stdio, which both front libraries export.
 *
 * A wrapper gets its name from the assembler, since libc's headers declare many of these functions
 * as other ones, and some not at all. */
#ifndef MPIPROF_ENTRY_IO_WRAPPER_H
#define MPIPROF_ENTRY_IO_WRAPPER_H

#include "common/sources/io/calls.h"
#include "common/sources/io/descriptors.h"

/* The definition of a function that comes after ours, which it also stores. Keeps errno. */
COLD void *io_find_next(void *_Atomic *next, const char *symbol);

/* Has the unwinder tell us when it takes down the wrapper's frame, as for a thread that is
 * cancelled. See libmpiprof/backend/abandoned.h. */
#if defined __GCC_HAVE_DWARF2_CFI_ASM
#define WATCH_FOR_UNWINDING __asm__ volatile(".cfi_personality 0x1b, io_personality")
#else
#define WATCH_FOR_UNWINDING (void)0
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): types, and lists that are bracketed already

/* Defines next_SYMBOL(). It is looked up as the library is loaded, since a signal handler may call
 * it, or at a call that comes before that. */
#define IO_NEXT(type, symbol, parameters)                                                          \
    static void *_Atomic found_##symbol;                                                           \
    ALWAYS_INLINE type(*next_##symbol(void)) parameters                                            \
    {                                                                                              \
        void *next = found_##symbol;                                                               \
        return (type(*) parameters)(LIKELY(next) ? next : io_find_next(&found_##symbol, #symbol)); \
    }                                                                                              \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        next_##symbol();                                                                           \
    }

/* Starts the definition of an exported function. */
#define IO_EXPORT(type, symbol, parameters)                                                        \
    EXPORTED type wrap_##symbol parameters __asm__(#symbol);                                       \
    type wrap_##symbol parameters

#define IO_WRAPPER(type, symbol, parameters)                                                       \
    IO_NEXT(type, symbol, parameters)                                                              \
    IO_EXPORT(type, symbol, parameters)

/* Declares `struct io_call call`, in the function that the program called. The other arguments are
 * the members of its struct io_function. */
#define IO_CALL(call, ...)                                                                         \
    static const struct io_function call##_function = {__VA_ARGS__};                               \
    struct io_call call;                                                                           \
    call.function = &call##_function;                                                              \
    call.return_address = (uintptr_t)__builtin_return_address(0);                                  \
    call.stack_pointer = (uintptr_t)__builtin_dwarf_cfa();                                         \
    call.frame_pointer = *(const uintptr_t *)__builtin_frame_address(0);                           \
    WATCH_FOR_UNWINDING

/* The members for a function that the report calls `name`. */
#define POSIX(name, what) #name, .operation = IO_##what
#define STDIO(name, what) POSIX(name, what), .is_buffered = true

/* A whole wrapper. `begin` and `end` use `call`, and `end` also `result`. */
#define IO_WRAP(type, symbol, parameters, arguments, begin, end, ...)                              \
    IO_WRAPPER(type, symbol, parameters)                                                           \
    {                                                                                              \
        if (!io_is_on)                                                                             \
            return next_##symbol() arguments;                                                      \
        IO_CALL(call, __VA_ARGS__);                                                                \
        bool counts = (begin);                                                                     \
        type result = next_##symbol() arguments;                                                   \
        if (counts)                                                                                \
            (end);                                                                                 \
        return result;                                                                             \
    }

// NOLINTEND(bugprone-macro-parentheses)

/* An open that does not count may still reuse the number of a descriptor that was closed unseen. */
ALWAYS_INLINE void io_finish_open(struct io_call *call, bool counts, int descriptor, FILE *stream)
{
    if (counts)
        io_end_open(call, descriptor, stream);
    else if (io_is_on)
        io_descriptors_forget(descriptor, descriptor);
}

ALWAYS_INLINE void io_before_closing(int64_t first, int64_t last)
{
    if (io_is_on)
        io_descriptors_forget(first, last);
}

#endif
