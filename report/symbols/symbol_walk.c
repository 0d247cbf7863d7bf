#include "report/symbols/symbol_walk.h"

bool symbol_walk_next(struct symbol_walk *walk)
{
    while (!walk->entries || !gelf_getsym(walk->entries, walk->next++, &walk->symbol)) {
        walk->section = elf_nextscn(walk->elf, walk->section);
        if (!walk->section)
            return false;
        bool is_table = gelf_getshdr(walk->section, &walk->table) &&
                        (walk->table.sh_type == SHT_SYMTAB || walk->table.sh_type == SHT_DYNSYM);
        walk->entries = is_table ? elf_getdata(walk->section, NULL) : NULL;
        walk->next = 0;
    }
    return true;
}

const char *symbol_walk_name(const struct symbol_walk *walk)
{
    const char *name = elf_strptr(walk->elf, walk->table.sh_link, walk->symbol.st_name);
    return name ? name : "";
}

const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    bool readable = elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, header);
    const char *name = readable ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}
