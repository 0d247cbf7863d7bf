#include "report/symbols/symbol_table.h"

#include "report/symbols/demangle.h"

#include <gelf.h>
#include <string.h>

/* Of the names for one piece of code, the public one has the fewest leading underscores. */
static bool is_better_name(const char *name, const char *known)
{
    return !known || strspn(name, "_") < strspn(known, "_");
}

static void answer_from_symbol(Elf *elf, size_t names, const GElf_Sym *symbol,
                               const struct queries *queries)
{
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
        return;
    struct queries inside =
        queries_within(queries, symbol->st_value, symbol->st_value + symbol->st_size);
    const char *linked = inside.count ? elf_strptr(elf, names, symbol->st_name) : NULL;
    if (!linked || !linked[0])
        return;
    char name[NAME_BYTES];
    demangle(linked, name);
    for (size_t index = 0; index < inside.count; index++)
        if (is_better_name(name, inside.locations[index].function))
            inside.locations[index].function = string_pool_intern(&queries->found->strings, name);
}

void symbol_table_answer(Elf *elf, const struct queries *queries)
{
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(symbols, index, &symbol); index++)
            answer_from_symbol(elf, header.sh_link, &symbol, queries);
    }
}

/* A cold part is entered only from its own function. */
static bool is_copy_of(const char *linked, const char *name)
{
    size_t length = strlen(name);
    return linked && strncmp(linked, name, length) == 0 &&
           (!linked[length] || (linked[length] == '.' && !strstr(linked + length, ".cold")));
}

uint64_t symbol_table_address(Elf *elf, const char *name)
{
    uint64_t address = 0;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
                !is_copy_of(elf_strptr(elf, header.sh_link, symbol.st_name), name))
                continue;
            if (symbol.st_shndx == SHN_UNDEF || (address && address != symbol.st_value))
                return 0;
            address = symbol.st_value;
        }
    }
    return address;
}
