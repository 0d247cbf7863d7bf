/* The shape of the wrappers of POSIX and stdio, which both front libraries export.
 *
 * A wrapper gets its name from the assembler, since libc's headers declare many of these functions
 * as other ones, and some not at all. */
#ifndef MPIPROF_ENTRY_IO_WRAPPER_H
#define MPIPROF_ENTRY_IO_WRAPPER_H

#include "common/base/descriptor_turns.h"
#include "common/sources/io/quick.h"
#include "common/sources/mpi/source.h"

/* The definition of a function that comes after ours. */
struct io_next {
    alignas(32) void *_Atomic address;
    char symbol[24];
};

/* Stores the address, and returns it. Keeps errno. */
COLD void *io_find_next(struct io_next *next);

/* dlsym() is not safe in a signal handler. So this is done as the library is loaded, or as the
 * profiler starts if that is sooner: the handler of a sample reads files too. */
void io_find_every_next(void);

/* Has the unwinder tell us when it takes down the wrapper's frame, as for a thread that is
 * cancelled. See libmpiprof/backend/abandoned.h. */
#if defined __GCC_HAVE_DWARF2_CFI_ASM
#define WATCH_FOR_UNWINDING __asm__ volatile(".cfi_personality 0x1b, io_personality")
#else
#define WATCH_FOR_UNWINDING (void)0
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): types, and lists that are bracketed already

/* Defines next_SYMBOL(). The linker gathers the section into an array. */
#define IO_NEXT(type, name, parameters)                                                            \
    _Static_assert(sizeof #name <= sizeof((struct io_next *)0)->symbol, "no room for " #name);     \
    __attribute__((section("io_next"), used)) static struct io_next found_##name = {NULL, #name};  \
    ALWAYS_INLINE type(*next_##name(void)) parameters                                              \
    {                                                                                              \
        void *next = found_##name.address;                                                         \
        return (type(*) parameters)(LIKELY(next) ? next : io_find_next(&found_##name));            \
    }

/* Starts the definition of an exported function. */
#define IO_EXPORT(type, symbol, parameters)                                                        \
    EXPORTED type wrap_##symbol parameters __asm__(#symbol);                                       \
    type wrap_##symbol parameters

#define IO_WRAPPER(type, symbol, parameters)                                                       \
    IO_NEXT(type, symbol, parameters)                                                              \
    IO_EXPORT(type, symbol, parameters)

/* These are for the function that the program called. This one declares `function` and `call`. Its
 * arguments are the members of the first. */
#define IO_DECLARE_CALL(...)                                                                       \
    static const struct io_function function = {__VA_ARGS__};                                      \
    struct io_call call;                                                                           \
    WATCH_FOR_UNWINDING

/* Makes the call ready for the general way, and is true if the source is on. */
#define IO_IS_READY                                                                                \
    (io_is_on && io_describe_call(&call, &function, __builtin_return_address(0),                   \
                                  __builtin_dwarf_cfa(), __builtin_frame_address(0)))

/* The members for a function that the report calls `name`. */
#define POSIX(name, what) #name, .operation = IO_##what
#define STDIO(name, what) POSIX(name, what), .is_buffered = true

/* Ends a wrapper. `begin` and `end` use `call`, and `end` also `result`. */
#define IO_RETURN(type, real_call, begin, end)                                                     \
    bool counts = IO_IS_READY && (begin);                                                          \
    uint64_t for_mpi_ticks = counts ? 0 : mpi_file_system_enter();                                 \
    type result = real_call;                                                                       \
    mpi_file_system_leave(for_mpi_ticks);                                                          \
    if (counts)                                                                                    \
        (end);                                                                                     \
    return result

#define IO_WRAP(type, symbol, parameters, arguments, begin, end, ...)                              \
    IO_WRAPPER(type, symbol, parameters)                                                           \
    {                                                                                              \
        IO_DECLARE_CALL(__VA_ARGS__);                                                              \
        IO_RETURN(type, next_##symbol() arguments, begin, end);                                    \
    }

/* The result of a call that makes a descriptor. */
#define IN_PROGRAMS_TURN(real_call)                                                                \
    __extension__({                                                                                \
        DESCRIPTOR_TURN(for_program);                                                              \
        real_call;                                                                                 \
    })

// NOLINTEND(bugprone-macro-parentheses)

ALWAYS_INLINE bool io_describe_call(struct io_call *call, const struct io_function *function,
                                    const void *return_address, const void *stack_pointer,
                                    const void *frame)
{
    call->function = function;
    call->return_address = (uintptr_t)return_address;
    call->stack_pointer = (uintptr_t)stack_pointer;
    call->frame_pointer = *(const uintptr_t *)frame;
    return true;
}

/* For any open, whether or not it counts. The path and the stream may be NULL. */
void io_finish_open(struct io_call *call, bool counts, const char *path, int descriptor,
                    FILE *stream);

ALWAYS_INLINE void io_before_closing(int64_t first, int64_t last)
{
    if (io_is_on)
        io_descriptors_forget(first, last);
}

#endif
