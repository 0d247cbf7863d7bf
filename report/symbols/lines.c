#include "report/symbols/lines.h"

#include "common/base/system_library.h"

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

struct line_table line_table_of(struct unit *unit)
{
    struct line_table table;
    return dwarf_getsrclines(&unit->lines, &table.rows, &table.count) == 0 ? table
                                                                           : (struct line_table){0};
}

struct line_row line_table_row(struct line_table table, size_t position)
{
    Dwarf_Line *entry = dwarf_onesrcline(table.rows, position);
    struct line_row row = {line_of_row(entry), .is_end = true};
    dwarf_lineaddr(entry, &row.address);
    dwarf_lineendsequence(entry, &row.is_end);
    dwarf_linebeginstatement(entry, &row.is_statement);
    return row;
}

size_t line_table_count_below(struct line_table table, Dwarf_Addr address)
{
    size_t low = 0;
    for (size_t high = table.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (line_table_row(table, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct source_line line_from(struct unit *unit, Dwarf_Addr address)
{
    struct line_table table = line_table_of(unit);
    struct source_line first = {0};
    const struct frame *function = function_at(&unit->frames, address);
    for (size_t index = line_table_count_below(table, address); index < table.count; index++) {
        struct line_row row = line_table_row(table, index);
        /* The code before may end just where this starts. */
        if (row.is_end && row.address == address)
            continue;
        if (row.is_end || (first.file && function_at(&unit->frames, row.address) != function))
            break;
        if (row.is_statement && !is_library_header(row.line.file))
            return row.line;
        if (row.is_statement && !first.file)
            first = row.line;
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
