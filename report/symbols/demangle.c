#include "report/symbols/demangle.h"

#include "common/base/text.h"
#include "report/symbols/cxx_names.h"

#include <stdlib.h>
#include <string.h>

#define MODULE_MARK "_MOD_"

/* gfortran links a module's procedure as __module_MOD_name. */
static void respell_module_procedure(char *name)
{
    const char *mark = text_starts_with(name, "__") ? strstr(name + 2, MODULE_MARK) : NULL;
    if (!mark)
        return;
    const char *procedure = mark + strlen(MODULE_MARK);
    size_t module_bytes = (size_t)(mark - name) - 2;
    memmove(name, name + 2, module_bytes);
    name[module_bytes] = name[module_bytes + 1] = ':';
    memmove(name + module_bytes + 2, procedure, strlen(procedure) + 1);
}

char *demangle(const char *linked)
{
    /* A dot or an @ starts a compiler's suffix or a version, and is in no source name. */
    char *name = strndup(linked, linked[0] == '.' ? strlen(linked) : strcspn(linked, ".@"));
    if (!name)
        return NULL;
    char *demangled = cxx_name_demangle(name);
    if (demangled) {
        free(name);
        return demangled;
    }
    respell_module_procedure(name);
    name[strnlen(name, MOST_NAME_BYTES)] = '\0';
    return name;
}

bool is_outlined_name(const char *name)
{
    return strstr(name, "._omp_") || strstr(name, ".omp_") || strstr(name, ".omp.");
}
