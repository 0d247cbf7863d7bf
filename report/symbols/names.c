#include "report/symbols/names.h"

#include "common/base/text.h"
#include "report/base/template_arguments.h"
#include "report/symbols/function_name.h"
#include "report/symbols/lines.h"
#include "report/symbols/units.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Finds the function that an OpenMP body came from when, as with clang up to 16, neither the body's
 * name nor its scope tells. The line table does: the code that starts the construct stays behind,
 * so the last line before the body that belongs to no outlined body is that function's. */

struct search {
    const struct frame_index *index;
    struct line_table table;
    const char *file;
};

/* 0 for a row of another file. Within one unit, clang spells a file's folder in several ways. */
static int line_of_row(const struct search *search, struct line_row row)
{
    bool counts = row.line.file && !row.is_end &&
                  strcmp(text_base_name(row.line.file), text_base_name(search->file)) == 0;
    return counts ? row.line.number : 0;
}

static int last_line_up_to(const struct search *search, int limit)
{
    int last = 0;
    for (size_t position = 0; position < search->table.count; position++) {
        int line = line_of_row(search, line_table_row(search->table, position));
        if (line <= limit && line > last)
            last = line;
    }
    return last;
}

/* Leaves in `name` what it has in common with the other, if that is still one function's name. */
static bool agree(char *name, char *other)
{
    if (strcmp(name, other) == 0)
        return true;
    empty_template_arguments(name);
    empty_template_arguments(other);
    return strcmp(name, other) == 0;
}

/* A function's first row is its own, even where inlined code was moved up to that address. */
static struct frame *frame_of_row(const struct search *search, Dwarf_Addr address)
{
    struct frame *function = function_at(search->index, address);
    Dwarf_Addr entry;
    bool is_first = function && dwarf_lowpc(&function->die, &entry) == 0 && entry == address;
    return is_first ? function : frame_at(search->index, address);
}

/* Leaves `*name` NULL if only outlined bodies have code on the line. */
static bool name_owner_of_line(const struct search *search, int line, char **name)
{
    const struct frame *named = NULL;
    for (size_t position = 0; position < search->table.count; position++) {
        struct line_row row = line_table_row(search->table, position);
        /* A row with the next one's address has no code: what is there may be inlined. */
        if (line_of_row(search, row) != line ||
            line_table_row(search->table, position + 1).address == row.address)
            continue;
        struct frame *frame = frame_of_row(search, row.address);
        if (!frame || frame == named || function_is_outlined(&frame->die))
            continue;
        named = frame;
        if (!*name) {
            *name = function_name(&frame->die);
            continue;
        }
        char *other = function_name(&frame->die);
        bool agrees = other && agree(*name, other);
        free(other);
        if (!agrees)
            return false;
    }
    return true;
}

/* Instances of one template give the template's name. Returns memory for the caller to free, or
 * NULL if there is no such line or if different functions share it. */
static char *outlined_origin(struct unit *unit, Dwarf_Die *body)
{
    struct search search = {&unit->frames, line_table_of(unit),
                            file_in_attribute(&unit->lines, body, DW_AT_decl_file)};
    int line;
    if (!search.file || dwarf_decl_line(body, &line) != 0)
        return NULL;
    char *name = NULL;
    for (; !name && (line = last_line_up_to(&search, line)) > 0; line--)
        if (!name_owner_of_line(&search, line, &name)) {
            free(name);
            return NULL;
        }
    return name;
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
