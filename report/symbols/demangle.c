#include "report/symbols/demangle.h"

#include "common/base/text.h"
#include "config.h"

#include <stdlib.h>
#include <string.h>

/* Keeps libiberty from declaring it again, in a way that conflicts with glibc. */
#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define MODULE_MARK "_MOD_"

/* gfortran links a module's procedure as __module_MOD_name. */
static void respell_module_procedure(char name[NAME_BYTES])
{
    const char *mark = text_starts_with(name, "__") ? strstr(name + 2, MODULE_MARK) : NULL;
    if (!mark)
        return;
    char respelled[NAME_BYTES] = "";
    text_append(respelled, sizeof respelled, "%.*s::%s", (int)(mark - name - 2), name + 2,
                mark + strlen(MODULE_MARK));
    text_copy(name, NAME_BYTES, respelled);
}

void demangle(const char *linked, char name[NAME_BYTES])
{
    /* No source language has a dot or an @ in a name: they start a compiler's suffix or a version.
     */
    size_t length = linked[0] == '.' ? strlen(linked) : strcspn(linked, ".@");
    text_copy(name, min_u64(NAME_BYTES, length + 1), linked);

    char *demangled = cplus_demangle_v3(name, DMGL_NO_OPTS);
    if (demangled)
        text_copy(name, NAME_BYTES, demangled);
    else
        respell_module_procedure(name);
    free(demangled);
}

void empty_template_arguments(char *name)
{
    int depth = 0;
    char *kept = name;
    for (const char *next = name; *next; next++) {
        /* The brackets in operator<< and the like open nothing. */
        size_t verbatim = 0;
        if (depth == 0 && text_starts_with(next, "operator<"))
            verbatim = strlen("operator") + strspn(next + strlen("operator"), "<") - 1;
        memmove(kept, next, verbatim);
        kept += verbatim;
        next += verbatim;

        depth -= *next == '>' && depth > 0;
        if (depth == 0)
            *kept++ = *next;
        depth += *next == '<' && verbatim == 0;
    }
    *kept = '\0';
}

bool is_outlined_name(const char *name)
{
    return strstr(name, "._omp_") || strstr(name, ".omp_") || strstr(name, ".omp.");
}
