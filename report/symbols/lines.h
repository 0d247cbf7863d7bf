/* Source lines from a unit's line table. A line that is not found has no file. */
#ifndef MPIPROF_REPORT_SYMBOLS_LINES_H
#define MPIPROF_REPORT_SYMBOLS_LINES_H

#include "report/symbols/units.h"

struct source_line line_at(struct unit *unit, Dwarf_Addr address);

/* The first statement that starts at or after the address. Those inlined from a library's header
 * are passed over, if the function has any other. */
struct source_line line_from(struct unit *unit, Dwarf_Addr address);

/* The line that an inlined frame was called from. */
struct source_line line_of_inlined_call(struct unit *unit, struct frame *inlined);

#endif
