/* Functions, files and lines from DWARF. */
#ifndef MPIPROF_REPORT_SYMBOLS_DEBUG_INFO_H
#define MPIPROF_REPORT_SYMBOLS_DEBUG_INFO_H

#include "report/symbols/queries.h"

#include <libelf.h>

/* Replaces the answers for the offsets that the debug information covers. `elf` may be NULL. */
void debug_info_answer(Elf *elf, const struct queries *queries);

#endif
