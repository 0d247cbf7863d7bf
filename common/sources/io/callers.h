/* Who has made a call: which line of the program, or else the profiler or an OpenMP runtime. */
#ifndef MPIPROF_SOURCES_IO_CALLERS_H
#define MPIPROF_SOURCES_IO_CALLERS_H

#include "common/base/table.h"
#include "common/sources/io/calls.h"

enum {
    IO_CALLER_NOT_PROGRAM,
    IO_CALLER_PARALLEL_BODY, /* which has ended with a jump to the function, and left no frame */
};

/* One of those, or the return address of the program's call. That may be a call of a language's
 * run-time library, which has called the wrapper in turn. `steps` is a table for this function
 * alone, and for one caller at a time. Async-signal-safe; keeps errno. */
uintptr_t io_caller_of(const struct io_call *call, struct table *steps);

/* Of the byte before a return address. Only inside io_run_slowly(). */
struct place io_place_of(uintptr_t return_address);

/* For the core's own calls, which must not lead back into it. */
static inline bool io_is_called_by_core(const struct io_call *call)
{
    /* The linker defines these, and puts the code between them. */
    extern const char core_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    extern const char core_end[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));
    return call->return_address >= (uintptr_t)core_start &&
           call->return_address < (uintptr_t)core_end;
}

enum io_setting {
    IO_IN_ORDINARY_CODE,
    IO_IN_UNSAFE_CODE, /* a signal handler or an allocator; or it cannot be told */
    IO_IN_OUTER_CALL,
};

/* Walks the whole stack, which is slow. `outer` may be NULL, or a call that was left unseen. */
enum io_setting io_setting_of_call(const struct io_call *outer);

/* As the process starts to record. */
void io_callers_open(void);

#endif
