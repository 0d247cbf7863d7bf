/* Steps through the symbols of an ELF file, those of its full table and of its dynamic one. */
#ifndef MPIPROF_REPORT_SYMBOLS_SYMBOL_WALK_H
#define MPIPROF_REPORT_SYMBOLS_SYMBOL_WALK_H

#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>

/* To begin, set only `elf`, which may be NULL. */
struct symbol_walk {
    Elf *elf;
    Elf_Scn *section;
    GElf_Shdr table;
    Elf_Data *entries;
    int next;
    GElf_Sym symbol;
};

/* Sets `symbol` and `table`. False past the last symbol. */
bool symbol_walk_next(struct symbol_walk *walk);

/* "" if the symbol has none. */
const char *symbol_walk_name(const struct symbol_walk *walk);

/* Also reads its header. "" if either cannot be read. */
const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

#endif
