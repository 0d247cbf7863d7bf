/* A job's figures by source file and line, with the files' text. It knows no output format. */
#ifndef MPIPROF_REPORT_ANNOTATE_ANNOTATION_H
#define MPIPROF_REPORT_ANNOTATE_ANNOTATION_H

#include "report/analysis/analysis.h"
#include "report/base/source_text.h"

enum line_figure {
    LINE_SELF_NS, /* sampled useful time, with that of the libraries that the line called */
    LINE_SAMPLES,
    LINE_EVENTS,
    LINE_TOTAL_NS, /* with all that the line called; needs whole stacks */
    LINE_MPI_NS,
    LINE_MPI_WAIT_NS, /* the estimated part of that */
    LINE_MPI_CALLS,
    LINE_IO_NS,
    LINE_OFFLOAD_NS, /* these two are estimates */
    LINE_BLOCKED_NS,
    LINE_OPENMP_WAIT_NS,
    LINE_MPI_BELOW_NS, /* in the user's functions that the line called */
    LINE_CALLS,        /* of the instrumented function that starts there */
    LINE_EXECUTIONS,   /* from gcov */
    LINE_FIGURE_COUNT
};

struct line_figures {
    wide_int of[LINE_FIGURE_COUNT]; /* unknown if nothing of that kind was recorded there */
    bool mpi_estimated, mpi_below_estimated, io_estimated;
    bool calls_lost;      /* a library made some of the MPI calls, and only their time is known */
    bool executions_lost; /* racing threads spoiled the counter */
};

struct annotated_line {
    const struct annotated_file *file;
    int64_t number;
    const char *function; /* one of those with code there, or NULL */
    struct line_figures figures;
    const char *entry; /* the library function that it calls for longest, or NULL */
    wide_int entry_ns;
    const void *last_counted; /* a stack may pass a line several times */
};

enum source_state {
    SOURCE_CURRENT,
    SOURCE_UNCHECKED, /* the job could not read it */
    SOURCE_NEWER,     /* as at the run, but written after the program was built */
    SOURCE_CHANGED,
    SOURCE_MISSING,
};

struct annotated_file {
    const char *path;              /* as the profile has it, less any "." and ".." */
    struct annotated_line **lines; /* those with figures, in order */
    size_t line_count;
    struct line_figures sum; /* of all up to the OpenMP wait, but for the total */
    const struct source_file_row **checksums;
    size_t checksum_count;

    /* From the functions in sources.h. */
    bool chosen;
    bool named; /* by the user, and not just by its folder */
    const char *read_from;
    struct source_text text; /* empty if missing */
    enum source_state state;
    const char *problem; /* why it is missing */
};

struct stale_module {
    const char *path;
    const char *problem; /* follows the path in a sentence: "is missing" */
};

struct annotation {
    const struct analysis *analysis;
    struct annotated_file **files; /* costliest first */
    size_t file_count;
    struct line_figures unplaced;       /* the sum of what has no line */
    struct stale_module *stale_modules; /* of the chosen files */
    size_t stale_module_count;
    struct string_pool paths;
    struct arena arena;
};

/* Reads no file and chooses none. False when out of memory. Needs releasing in both cases. */
bool annotation_build(struct annotation *annotation, const struct analysis *analysis);

void annotation_release(struct annotation *annotation);

/* The times of all states together. */
wide_int line_figures_cost_ns(const struct line_figures *figures);

#endif
