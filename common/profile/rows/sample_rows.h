/* The rows that say which code a job's threads ran. */
#ifndef MPIPROF_PROFILE_SAMPLE_ROWS_H
#define MPIPROF_PROFILE_SAMPLE_ROWS_H

#include "common/profile/profile.h"
#include "common/profile/thread_states.h"

/* The most frames in a stack, and the most calls inlined at one place. */
enum { STACK_DEPTH_LIMIT = 2048, INLINE_DEPTH_LIMIT = 256 };

/* How the samples were taken. */
struct sampling_row {
    int64_t period_ns;    /* of CPU time between samples, as asked for */
    const char *clock;    /* "cpu", or "user" where time in the kernel is not sampled */
    int64_t stacks;       /* 1 if stacks are whole; see stack_row */
    const char *event;    /* that was sampled too, such as "page-faults" */
    int64_t event_period; /* events between samples */
};

/* A call stack: its innermost frame, and the stack that called it. A frame's place is the sampled
 * instruction, or a byte in a call instruction.
 *
 * Frames of the profiler and of the OpenMP runtime are left out, and an OpenMP worker's stack hangs
 * under the call that opened its region. One that could not be followed to its end hangs under a
 * frame with no place. Where stacks are not whole, a stack is the sampled instruction alone or, if
 * that is in a system library, that under the nearest call in other code. */
struct stack_row {
    int64_t stack;  /* a 53-bit hash of its places, so the same on every rank */
    int64_t caller; /* unknown for an outermost frame */
    const char *module;
    int64_t offset;
};

/* One thread's samples with one stack, in one state and one parallel region. Outside useful work,
 * a stack ends at the program's call into MPI or OpenMP, and is unknown unless stacks are whole. */
struct sample_row {
    int64_t stack;
    const char *state;         /* the name of an enum sample_state */
    const char *region_module; /* the innermost region, placed as its construct row is */
    int64_t region_offset;
    int64_t rank;
    int64_t thread;
    wide_int samples;
    wide_int time_ns; /* the CPU time that they stand for */
    wide_int event_samples;
    wide_int events;
};

/* One rank's calls at an MPI site that came by one stack, whose innermost frame is the program's
 * call. A call that was not timed is put with the next that was. */
struct mpi_caller_row {
    const char *name;
    const char *module;
    int64_t offset;
    int64_t stack;
    int64_t rank;
    wide_int calls;
    wide_int timed_calls; /* fewer than calls: calls and time_ns are estimates */
    wide_int time_ns;
};

/* Added by the report, for each place in a stack that the debug information covers: the function
 * and line of the instruction, then those that it was inlined into. */
struct frame_row {
    const char *module;
    int64_t offset;
    int64_t depth; /* 0 for the innermost */
    const char *function;
    const char *function_file; /* that defines it, which tells it from its namesakes */
    const char *file;
    int64_t line;
};

/* NULL if the stack is unknown or not listed. */
static inline const struct stack_row *stack_find(const struct profile *profile, int64_t stack)
{
    return profile_find(profile, ROWS_STACKS, &(struct stack_row){.stack = stack});
}

/* A place's frames, innermost first. */
const struct frame_row *frames_find(const struct profile *profile, const char *module,
                                    int64_t offset, size_t *count) CORE_SYMBOL(frames_find);

extern const struct schema sampling_schema, stacks_schema, samples_schema, mpi_callers_schema,
    frames_schema;

#endif
