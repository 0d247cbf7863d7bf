#include "report/symbols/inlined.h"

#include "common/sources/samples/rows.h"
#include "report/symbols/lines.h"

bool inlined_add_frames(struct profile *found, struct names *names, struct unit *unit,
                        const struct location_row *location, const struct mpi_site *site)
{
    struct source_line line = line_at(unit, (Dwarf_Addr)location->offset);
    struct frame *frame = frame_at(&unit->frames, (Dwarf_Addr)location->offset);
    struct frame_row row = {.module = location->module, .offset = location->offset};
    bool is_mpi_call = site->function;
    for (; frame && row.depth < INLINE_DEPTH_LIMIT; frame = frame->inlined_into, row.depth++) {
        row.function = name_of_function(names, unit, frame);
        row.function_file = path_of_definition(names, unit, frame);
        row.file = line.number > 0 ? path_of_file(names, unit, line.file) : NULL;
        row.line = row.file ? line.number : UNKNOWN;
        /* The line table can be wrong about an MPI call, and the site's line is put right. */
        if (is_mpi_call && row.function == location->function) {
            row.file = location->file;
            row.line = location->line;
            is_mpi_call = false;
        }
        profile_add(found, ROWS_FRAMES, &row);
        line = line_of_inlined_call(unit, frame);
    }
    return row.depth > 0;
}
