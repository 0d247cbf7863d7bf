#include "report/symbols/names.h"

#include "report/symbols/function_name.h"
#include "report/symbols/lines.h"
#include "report/symbols/outlined.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

void names_init(struct names *names, struct string_pool *strings)
{
    names->strings = strings;
    table_init(&names->known);
}

void names_release(struct names *names)
{
    table_release(&names->known);
}

static const char *remember(struct names *names, const void *key, const char *text)
{
    const char *kept = text[0] ? string_pool_intern(names->strings, text) : NULL;
    struct table_entry *entry = kept ? table_claim(&names->known, (uintptr_t)key) : NULL;
    if (entry)
        entry->value = (void *)kept;
    return kept;
}

/* The same for every inlined copy of a function. */
static const void *origin_of(Dwarf_Die *function)
{
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &reference), &origin)
               ? origin.addr
               : function->addr;
}

const char *name_of_function(struct names *names, struct unit *unit, struct frame *frame)
{
    const void *key = origin_of(&frame->die);
    const char *known = table_find(&names->known, (uintptr_t)key);
    if (known)
        return known;
    char *name = function_name(&frame->die);
    if (!name)
        return NULL;
    char *owner = is_outlined_name(name) ? outlined_origin(unit, &frame->die) : NULL;
    const char *kept = remember(names, key, owner ? owner : name);
    free(owner);
    free(name);
    return kept;
}

const char *path_of_file(struct names *names, struct unit *unit, const char *file)
{
    const char *known = file ? table_find(&names->known, (uintptr_t)file) : NULL;
    if (known || !file)
        return known;
    char path[PATH_MAX], resolved[PATH_MAX];
    unit_full_path(unit, file, path);
    /* Units in different folders reach one header by different ways. */
    bool is_resolved = path[0] == '/' && strstr(path, "/../") && realpath(path, resolved);
    return remember(names, file, is_resolved ? resolved : path);
}

const char *path_of_definition(struct names *names, struct unit *unit, struct frame *frame)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(&frame->die, DW_AT_decl_file, &attribute)) {
        /* GCC gives an OpenMP body no file, but its first line is the directive's. */
        Dwarf_Addr base, low, high;
        if (frame->inlined_into || dwarf_ranges(&frame->die, 0, &base, &low, &high) <= 0)
            return NULL;
        return path_of_file(names, unit, line_from(unit, low).file);
    }
    /* After link-time optimisation, the file's number is one of another unit's. */
    struct unit other = {0};
    if (attribute.cu != unit->entries.cu &&
        dwarf_cu_die(attribute.cu, &other.lines, NULL, NULL, NULL, NULL, NULL, NULL))
        unit = &other;
    return path_of_file(names, unit, file_in_attribute(&unit->lines, &frame->die, DW_AT_decl_file));
}
