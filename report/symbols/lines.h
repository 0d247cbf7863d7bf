/* Source lines from a unit's line table. A line that is not found has no file. */
#ifndef MPIPROF_REPORT_SYMBOLS_LINES_H
#define MPIPROF_REPORT_SYMBOLS_LINES_H

#include "report/symbols/units.h"

/* Its rows are sorted by address. */
struct line_table {
    Dwarf_Lines *rows;
    size_t count;
};

struct line_row {
    struct source_line line;
    Dwarf_Addr address;
    bool is_end; /* it only marks the end of a stretch of code */
    bool is_statement;
};

/* Empty if the unit has none. */
struct line_table line_table_of(struct unit *unit);

/* A position past the last row gives an end at address 0. */
struct line_row line_table_row(struct line_table table, size_t position);

size_t line_table_count_below(struct line_table table, Dwarf_Addr address);

struct source_line line_at(struct unit *unit, Dwarf_Addr address);

/* The first statement that starts at or after the address. Those inlined from a library's header
 * are passed over, if the function has any other. */
struct source_line line_from(struct unit *unit, Dwarf_Addr address);

/* The line that an inlined frame was called from. */
struct source_line line_of_inlined_call(struct unit *unit, struct frame *inlined);

#endif
