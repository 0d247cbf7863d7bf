/* Useful work that is done only for file I/O: making or parsing text, and the rest of the functions
 * that do the I/O. Less I/O saves that too. */
#ifndef MPIPROF_REPORT_FINDINGS_IO_WORK_H
#define MPIPROF_REPORT_FINDINGS_IO_WORK_H

#include "report/analysis/analysis.h"

/* For each of the threads that it stands for. */
struct thread_io_work {
    double text_ns, around_ns;
    double around_mpi_io_ns; /* in functions whose I/O is mostly MPI-IO */
};

/* The user's line and the library function under it with most of the time on text. */
struct text_call {
    const struct code_line *line; /* NULL if there is none */
    const struct code_function *entry;
    wide_int time_ns; /* of all threads */
    bool parses;
};

struct io_work {
    struct thread_io_work *threads; /* one for each of the job's; NULL if there is no such work */
    struct text_call text_call;
    double other_ns; /* all sampled work but that on text */
    struct catalogue functions;
};

/* The result is to be closed. */
struct io_work io_work_find(const struct analysis *analysis, struct arena *arena);
void io_work_close(struct io_work *work);

struct thread_io_work io_work_of(const struct io_work *work, const struct job_summary *job,
                                 const struct thread_summary *thread);

/* Whether the path leads through a function whose job is I/O. */
bool io_work_is_on(struct io_work *work, const struct call_path *path);

#endif
