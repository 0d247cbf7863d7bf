#include "report/symbols/lines.h"

#include "report/symbols/library_header.h"

#include <dwarf.h>

static struct source_line line_of_row(Dwarf_Line *row)
{
    struct source_line line = {0};
    if (row && dwarf_lineno(row, &line.number) == 0)
        line.file = dwarf_linesrc(row, NULL, NULL);
    return line;
}

struct source_line line_at(struct unit *unit, Dwarf_Addr address)
{
    return line_of_row(dwarf_getsrc_die(&unit->lines, address));
}

static size_t first_row_from(Dwarf_Lines *rows, size_t count, Dwarf_Addr address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;
        bool is_end = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &is_end);
        if (start < address || (start == address && is_end))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct source_line line_from(struct unit *unit, Dwarf_Addr address)
{
    Dwarf_Lines *rows;
    size_t count = 0;
    struct source_line first = {0};
    if (dwarf_getsrclines(&unit->lines, &rows, &count) != 0)
        return first;
    const struct frame *function = function_at(&unit->frames, address);
    for (size_t index = first_row_from(rows, count, address); index < count; index++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, index);
        bool is_end = true, is_statement = false;
        if (dwarf_lineendsequence(row, &is_end) != 0 || is_end ||
            dwarf_lineaddr(row, &address) != 0 ||
            (first.file && function_at(&unit->frames, address) != function))
            break;
        if (dwarf_linebeginstatement(row, &is_statement) != 0 || !is_statement)
            continue;
        struct source_line line = line_of_row(row);
        if (!is_library_header(line.file))
            return line;
        if (!first.file)
            first = line;
    }
    return first;
}

struct source_line line_of_inlined_call(struct unit *unit, struct frame *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr(&inlined->die, DW_AT_call_line, &attribute), &number) != 0)
        return (struct source_line){0};
    return (struct source_line){file_in_attribute(&unit->lines, &inlined->die, DW_AT_call_file),
                                (int)number};
}
