/* Names from ELF symbol tables: of variables, and of code that has no debug information. */
#ifndef MPIPROF_REPORT_SYMBOLS_SYMBOL_TABLE_H
#define MPIPROF_REPORT_SYMBOLS_SYMBOL_TABLE_H

#include "report/symbols/queries.h"

#include <libelf.h>

/* Names the offsets that lie within a function symbol's size, or in the PLT. `elf` may be NULL. */
void symbol_table_answer(Elf *elf, const struct queries *queries);

/* The address of the function with this symbol. 0 if there is none, or if namesakes or clones
 * leave a doubt. */
uint64_t symbol_table_address(Elf *elf, const char *name);

/* Adds the largest variables to `found`, for each module that has a row of static data. */
void variables_find(const struct profile *profile, struct profile *found);

#endif
