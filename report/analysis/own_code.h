/* The user's own line in a call stack, and the library function that it called.
 *
 * Each code_function says whose it is: `is_library` is false for the user's. That is decided when
 * the report is made, in owners/owners.h, so a saved profile can be told anew. */
#ifndef MPIPROF_REPORT_ANALYSIS_OWN_CODE_H
#define MPIPROF_REPORT_ANALYSIS_OWN_CODE_H

#include "report/analysis/samples/code.h"

struct own_call {
    const struct call_path *step; /* as code_own_step() gives it; may be NULL */
    /* The outermost library function under it that has a name and was not called by its own
     * module's unnamed code, or else unnamed code. NULL if the path goes no further than inlined
     * code or the interpreter. */
    const struct code_function *entry;
};

/* The path may be NULL, and may end in a wait. */
struct own_call own_call_of(const struct call_path *path);

/* NULL if the entry is, or has no name that a program could call. */
const char *entry_name(const struct code_function *entry);

/* The entry if it has a name, or else the user's function. The call must have a step. */
static inline const struct code_function *own_call_function(struct own_call call)
{
    return entry_name(call.entry) ? call.entry : call.step->line->function;
}

/* "KSPSolve, called from main (ksp.c:18)", or "solve (flux.c:52)" where the entry has no name or
 * is NULL. */
struct phrase phrase_own_call(const struct code_function *entry, const struct code_line *line);

/* "solve (flux.c:52)", or "solve" if it has no line. */
struct phrase phrase_code_line(const struct code_line *line);

/* Its entry_name() or else its phrase_code(); short enough for a sentence. */
struct phrase phrase_entry(const struct code_function *entry);

#endif
