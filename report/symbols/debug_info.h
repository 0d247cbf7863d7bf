/* Functions, files and lines from DWARF. */
#ifndef MPIPROF_REPORT_SYMBOLS_DEBUG_INFO_H
#define MPIPROF_REPORT_SYMBOLS_DEBUG_INFO_H

#include "report/symbols/queries.h"

#include <libelf.h>
#include <time.h>

/* Replaces the answers for the offsets that the debug information covers, and adds their frames.
 * `elf` may be NULL. Source files that changed after `built` are not trusted. */
void debug_info_answer(Elf *elf, const struct timespec *built, const struct queries *queries);

#endif
