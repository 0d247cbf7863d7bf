/* Finds a module's file and its separate debug file, and proves that they are the ones that ran.
 * libdwfl's own search is not used, because it asks debuginfod servers. */
#ifndef MPIPROF_REPORT_SYMBOLS_ELF_FILES_H
#define MPIPROF_REPORT_SYMBOLS_ELF_FILES_H

#include "common/profile/rows/job_rows.h"

#include <gelf.h>
#include <string.h>
#include <time.h>

struct elf_file {
    Elf *elf; /* NULL if there is none */
    int descriptor;
};

/* False if the file cannot be read or is not ELF. Closing it is then harmless. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* Steps through the full table and the dynamic one. To begin, set only `elf`, which may be NULL. */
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

struct elf_files {
    struct elf_file code;
    struct elf_file debug; /* looked for only if `code` has no debug information */
};

/* Returns NULL if either was found, or else what is wrong with the module's path, in words that
 * follow the path in a sentence. The files need closing in both cases. */
const char *elf_files_open(struct elf_files *files, const struct module_row *module);

/* A module's key is its build ID or, if it has none, its path. */
static inline bool module_has_build_id(const char *module)
{
    return !strchr(module, '/');
}

/* Whether the file at this absolute path has debug information, in itself or apart. */
bool elf_files_find_debug_info(Elf *elf, const char *path);

/* When the older of the files was written. */
struct timespec elf_files_built(const struct elf_files *files);

void elf_files_close(struct elf_files *files);

#endif
