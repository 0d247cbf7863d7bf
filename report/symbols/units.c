#include "report/symbols/units.h"

#include "common/base/text.h"
#include "report/symbols/function_name.h"
#include "report/symbols/symbol_table.h"

#include <dwarf.h>

struct known_function {
    const void *entry;
    struct code_place start;
    struct known_function *next;
};

void units_list(struct units *units, Dwarf *dwarf)
{
    *units = (struct units){.dwarf = dwarf};
    struct unit **link = &units->first;
    Dwarf_CU *header = NULL;
    Dwarf_Die die, split;
    uint8_t type;
    while (dwarf_get_units(dwarf, header, &header, NULL, &type, &die, &split) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        *link = arena_array(&units->arena, 1, sizeof **link);
        if (!*link)
            return;
        **link = (struct unit){.lines = die, .entries = split.addr ? split : die};
        link = &(*link)->next;
    }
}

void units_release(struct units *units)
{
    for (struct unit *unit = units->first; unit; unit = unit->next)
        unit_release(unit);
    arena_release(&units->arena);
}

static struct code_place start_of(struct units *units, Dwarf_Die *function)
{
    Dwarf_Addr base, address, high;
    if (dwarf_ranges(function, 0, &base, &address, &high) <= 0) {
        const char *name = function_linked_name(function);
        address = name ? symbol_table_address(dwarf_getelf(units->dwarf), name) : 0;
    }
    for (struct unit *unit = units->first; unit && range_was_linked(address); unit = unit->next)
        if (dwarf_haspc(&unit->lines, address) > 0)
            return (struct code_place){unit, address};
    return (struct code_place){0};
}

struct code_place units_find_function(struct units *units, Dwarf_Die *function)
{
    struct known_function *known = units->functions;
    while (known && known->entry != function->addr)
        known = known->next;
    if (!known) {
        known = arena_array(&units->arena, 1, sizeof *known);
        if (!known)
            return (struct code_place){0};
        *known =
            (struct known_function){function->addr, start_of(units, function), units->functions};
        units->functions = known;
    }
    if (known->start.unit)
        unit_index(known->start.unit);
    return known->start;
}

void unit_index(struct unit *unit)
{
    if (!unit->indexed)
        frame_index_build(&unit->frames, &unit->entries);
    unit->indexed = true;
}

void unit_release(struct unit *unit)
{
    frame_index_release(&unit->frames);
    unit->indexed = false;
    unit->sources = NULL;
}

void unit_full_path(struct unit *unit, const char *file, char path[PATH_MAX])
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->lines, DW_AT_comp_dir, &attribute));
    path[0] = '\0';
    if (file[0] != '/' && folder && folder[0] == '/')
        text_append(path, PATH_MAX, "%s/", folder);
    text_append(path, PATH_MAX, "%s", file + (text_starts_with(file, "./") ? 2 : 0));
}
