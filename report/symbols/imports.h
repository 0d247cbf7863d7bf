/* Reads from a module's machine code which function of another module a call leads to. */
#ifndef MPIPROF_REPORT_SYMBOLS_IMPORTS_H
#define MPIPROF_REPORT_SYMBOLS_IMPORTS_H

#include <gelf.h>
#include <stdint.h>

/* The address of the table entry that the loader fills in for the call whose last byte is at
 * `offset`. 0 for any other instruction, or for a call within the module. */
uint64_t import_slot_of_call(Elf *elf, uint64_t offset);

/* Passes each such entry, with the name of its function. */
void imports_list(Elf *elf, void (*meet)(uint64_t slot, const char *name, void *context),
                  void *context);

#endif
