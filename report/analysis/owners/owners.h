/* Decides whose each function is, from the paths in a profile and the user's lists. */
#ifndef MPIPROF_REPORT_ANALYSIS_OWNERS_OWNERS_H
#define MPIPROF_REPORT_ANALYSIS_OWNERS_OWNERS_H

#include "report/analysis/owners/lists.h"

#include <string.h>

enum code_origin {
    ORIGIN_OWN,
    ORIGIN_LIBRARY,
    ORIGIN_INTERPRETER, /* Python's own machinery, which a script does not call by name */
    ORIGIN_SYSTEM,      /* a language's run-time library, or one of its headers */
};

struct owners {
    const struct profile *profile;
    struct code_lists lists;
    const char *main_file; /* the source of main(); may be NULL */
    const char *main_module;
    /* The program itself came in a package, so the user has none of its source. */
    bool is_packaged;
    bool has_script;             /* a Python file of the user's */
    enum code_origin *of_module; /* one for each module row; NULL when out of memory */
};

struct owners owners_decide(const struct profile *profile, struct arena *arena);

/* `file` holds the function. Any of the three may be NULL. */
enum code_origin owners_origin_of(const struct owners *owners, const char *module, const char *file,
                                  const char *function);

static inline bool is_main_function(const char *name)
{
    return name && (strcmp(name, "main") == 0 || strcmp(name, "MAIN__") == 0);
}

#endif
