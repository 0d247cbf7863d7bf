#include "report/symbols/outlined.h"

#include "common/base/text.h"
#include "report/base/template_arguments.h"
#include "report/symbols/function_name.h"
#include "report/symbols/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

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

char *outlined_origin(struct unit *unit, Dwarf_Die *body)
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
