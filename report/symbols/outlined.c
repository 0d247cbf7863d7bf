#include "report/symbols/outlined.h"

#include "common/base/text.h"
#include "report/base/template_arguments.h"
#include "report/symbols/function_name.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const struct frame_index *index;
    Dwarf_Lines *rows;
    size_t row_count;
    const char *file;
};

/* 0 for a row of another file. Within one unit, clang spells a file's folder in several ways. */
static int line_of_row(const struct search *search, size_t position, Dwarf_Addr *address)
{
    Dwarf_Line *row = dwarf_onesrcline(search->rows, position);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line;
    bool is_end;
    if (!file || strcmp(text_base_name(file), text_base_name(search->file)) != 0 ||
        dwarf_lineno(row, &line) != 0 || dwarf_lineaddr(row, address) != 0 ||
        dwarf_lineendsequence(row, &is_end) != 0 || is_end)
        return 0;
    return line;
}

static int last_line_up_to(const struct search *search, int limit)
{
    int last = 0;
    for (size_t position = 0; position < search->row_count; position++) {
        Dwarf_Addr address;
        int line = line_of_row(search, position, &address);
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

/* Such a row has no code: what is at its address belongs to a later row, and may be inlined. */
static bool shares_address_with_next(const struct search *search, size_t position,
                                     Dwarf_Addr address)
{
    Dwarf_Addr next;
    return position + 1 < search->row_count &&
           dwarf_lineaddr(dwarf_onesrcline(search->rows, position + 1), &next) == 0 &&
           next == address;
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
    for (size_t position = 0; position < search->row_count; position++) {
        Dwarf_Addr address = 0;
        if (line_of_row(search, position, &address) != line ||
            shares_address_with_next(search, position, address))
            continue;
        struct frame *frame = frame_of_row(search, address);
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

char *outlined_origin(const struct frame_index *index, Dwarf_Die *lines, Dwarf_Die *body)
{
    struct search search = {.index = index,
                            .file = file_in_attribute(lines, body, DW_AT_decl_file)};
    int line;
    if (!search.file || dwarf_decl_line(body, &line) != 0 ||
        dwarf_getsrclines(lines, &search.rows, &search.row_count) != 0)
        return NULL;
    char *name = NULL;
    for (; !name && (line = last_line_up_to(&search, line)) > 0; line--)
        if (!name_owner_of_line(&search, line, &name)) {
            free(name);
            return NULL;
        }
    return name;
}
