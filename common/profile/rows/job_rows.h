/* The rows that describe a job and places in its code. Those of its ranks and threads are beside
 * their records, in records.h. */
#ifndef MPIPROF_PROFILE_JOB_ROWS_H
#define MPIPROF_PROFILE_JOB_ROWS_H

#include "common/profile/records.h"
#include "common/profile/schema.h"
#include "common/profile/thread_states.h"

#define END_INCOMPLETE "incomplete"

/* A profile has exactly one. */
struct job_row {
    int64_t ranks;   /* in the job, whether or not each has a rank row; 1 without MPI */
    const char *end; /* "finalize", "exit", "dump" or "incomplete" */
    int64_t started_unix_s;
    const char *mpi_library;
    int64_t runs; /* the most that `mpiprof merge` has summed on one rank; see job_runs() */
    /* These decide whether a later run may replace the files. */
    const char *output_name; /* as asked for, if the report got a numbered name instead */
    const char *batch_job;   /* for an array, the whole array's */
    const char *failure;     /* as "exit status 1", if a program without MPI ended so */
    /* The user's lists of modules and folders, as in the settings of these names. */
    const char *own_code;
    const char *library_code;
    const char *launch; /* the same in every report of one job; see output/replacing.h */
};

static inline int64_t job_runs(const struct job_row *job)
{
    return job->runs > 1 ? job->runs : 1;
}

/* Whether a source of data ("mpi", "openmp", "topology", ...) has anything to say. */
struct source_row {
    const char *name;
    const char *status; /* "measured", "off", "truncated" or "unavailable" */
    const char *reason; /* a phrase with no full stop; NULL for a source that needs no remark */
    int64_t ranks;      /* how many said so */
};

/* Stands for all the folded ranks of a large job; see fold.h. No MPI has a rank this high. */
#define OTHER_RANKS INT64_C(0x7fffffff)

static inline bool rank_is_outside(const struct job_row *job, int64_t rank)
{
    return rank >= job->ranks && rank != OTHER_RANKS;
}

/* A thread's time in one state and one named region, without the regions within that. The states
 * are exclusive, so a thread's rows sum to its measured time. A time of 0 needs no row. */
struct thread_state_row {
    int64_t rank;
    int64_t thread;
    int64_t named_region; /* unknown outside any */
    int64_t served;       /* as in named_region_thread_row */
    const char *state;    /* the name of an enum thread_state */
    wide_int time_ns;
};

/* Outside any named region. */
static inline struct thread_state_row thread_state_row_of(int64_t rank, int64_t thread, int state,
                                                          wide_int time_ns)
{
    return (struct thread_state_row){rank,   thread, UNKNOWN, UNKNOWN, state_names[state].name,
                                     time_ns};
}

/* How much of a thread's time in MPI, OpenMP, I/O or offload it was ready to run and had no core.
 * That time stays in its state. In the program's own work it is the state THREAD_CPU_WAIT. */
struct cpu_wait_row {
    int64_t rank;
    int64_t thread;
    const char *state;
    wide_int time_ns;
};

#define STAGE_NAME_BEFORE_INIT "before_init"
#define STAGE_NAME_INIT "init"
#define ACTIVITY_LOADING "loading"

/* What one thread of a rank did before MPI's init, or in it. A time of 0 needs no row. */
struct startup_state_row {
    const char *stage;
    const char *activity; /* a thread state, or ACTIVITY_LOADING until the profiler was loaded */
    int64_t rank;
    wide_int time_ns;
};

/* The names in the sources table. A profile without one has that time in THREAD_USEFUL. */
#define IO_SOURCE "io"           /* of THREAD_IO */
#define OFF_CPU_SOURCE "off_cpu" /* of THREAD_BLOCKED, THREAD_CPU_WAIT and THREAD_UNKNOWN */

static inline int64_t rank_weight(const struct rank_row *rank)
{
    return rank->rank == OTHER_RANKS ? rank->folded : 1;
}

static inline int64_t thread_weight(const struct thread_row *thread)
{
    return thread->rank == OTHER_RANKS ? thread->folded : 1;
}

/* A place in the code is a module and an offset, which are the same on every rank. The offset is
 * the module's own (ELF) address of a byte inside the instruction, as addr2line takes it. Both
 * are unknown for code outside any module, and for sites past the limit of a thread's table. */
struct module_row {
    const char *module; /* the build ID in hexadecimal; the absolute path if there is none */
    const char *path;
    const char *package_prefix; /* added by the report, if conda, Spack or EasyBuild put it there */
};

/* Added by the report, once for each place that another row names. */
struct location_row {
    const char *module;
    int64_t offset;
    const char *function; /* demangled; the innermost, if functions were inlined */
    const char *file;
    int64_t line;
    const char *under; /* for code with no name: the nearest named function that called it */
};

/* The location may be NULL. */
static inline bool location_has_line(const struct location_row *location)
{
    return location && location->file && location->line > 0;
}

enum { INLINE_DEPTH_LIMIT = 256 };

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

/* Added by the report: a file that holds lines of a module, as it was then. A module with no build
 * ID has a row for its own file too. */
struct source_file_row {
    const char *file;
    const char *module;
    int64_t checksum; /* unknown if the file could not be read */
    int64_t newer;    /* 1 if it was written after the module was */
};

#endif
