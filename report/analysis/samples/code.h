/* The functions, lines and call paths that a profile's stacks stand for. Each exists once, so
 * pointers can be compared. Inlined calls are steps of a path like any other. */
#ifndef MPIPROF_REPORT_ANALYSIS_SAMPLES_CODE_H
#define MPIPROF_REPORT_ANALYSIS_SAMPLES_CODE_H

#include "common/sources/samples/rows.h"
#include "report/analysis/owners/owners.h"
#include "report/base/catalogue.h"
#include "report/base/phrases.h"

/* All the unnamed code of a module under one named function is one function, and so is all code
 * outside any module. */
struct code_function {
    const char *name;
    const char *file; /* that defines it */
    const char *module;
    const char *under; /* for unnamed code: its nearest caller that has a name, or NULL */
    const char *module_name;
    enum code_origin origin;
    bool is_library;   /* not the user's, or unnamed code that a named function stands for */
    bool is_main;      /* main(), or a main program of Fortran */
    bool is_wait;      /* no code, but a leaf such as "[MPI_Recv]" or "[OpenMP wait]" */
    bool has_namesake; /* in another file or module */
};

/* All of a function's code that has no line is one line, with no file. */
struct code_line {
    const struct code_function *function;
    const char *file;
    int64_t number;
};

struct call_path {
    const struct call_path *caller; /* NULL at the root */
    const struct code_line *line;   /* that ran, or that made the next call */
    bool inlined;                   /* into its caller, where it was first seen */
    bool only_starts_up;            /* it has not reached the program's own code */
};

struct code {
    const struct profile *profile;
    struct owners owners;
    struct catalogue functions, lines, paths; /* a path comes after its caller */
    const struct call_path **stack_paths;     /* one for each stack row */
};

/* Gives each stack its path, which starts at main() or at a thread's own function. Until
 * code_close(), the functions below return NULL only when out of memory. */
void code_open(struct code *code, const struct profile *profile, struct arena *arena);
void code_close(struct code *code);

/* NULL for an unknown stack. It also serves after code_close(). */
const struct call_path *code_listed_path(const struct code *code, int64_t stack);

/* An unknown stack is unknown code. */
const struct call_path *code_path_of(struct code *code, int64_t stack);

/* A marked leaf under the stack, or at the root if that is unknown. `name` must last. */
const struct call_path *code_wait_under(struct code *code, int64_t stack, const char *name);

/* The same under the program's own line alone, for stacks that are not whole. */
const struct call_path *code_wait_at_line(struct code *code, int64_t stack, const char *name);

/* The path's innermost step in the user's code. In one that has none, such as that of a library's
 * thread, it is the innermost outside the system's libraries, or else the last. NULL if the path
 * is, or ends in unknown code. */
const struct call_path *code_own_step(const struct call_path *path);

/* That step's line, or NULL. */
const struct code_line *code_own_line(const struct call_path *path);

/* The same, but NULL if the path ends there. */
const struct code_line *code_library_caller(const struct call_path *path);

/* The offset is unknown: code with no line is known by its function and module. */
struct source_place code_line_place(const struct code_line *line);

/* Its file and module, with no line. */
static inline struct source_place code_function_place(const struct code_function *function)
{
    return (struct source_place){function->name,   function->file,        UNKNOWN,
                                 function->module, function->module_name, UNKNOWN,
                                 function->under};
}

/* "solve", "[libblas code under solve]" or "[unnamed code in app]". */
struct phrase phrase_code(const struct code_function *function);

/* By name and place. Either may be NULL. */
int code_function_order(const struct code_function *a, const struct code_function *b);
int code_line_order(const struct code_line *a, const struct code_line *b);

#endif
