#include "report/symbols/symbol_table.h"

#include "common/base/text.h"
#include "report/symbols/demangle.h"
#include "report/symbols/symbol_walk.h"

#include <stdlib.h>
#include <string.h>

/* Of the names for one piece of code, the public one has the fewest leading underscores. */
static bool is_better_name(const char *name, const char *known)
{
    return !known || strspn(name, "_") < strspn(known, "_");
}

static void answer_from_symbol(const struct symbol_walk *walk, const struct queries *queries)
{
    const GElf_Sym *symbol = &walk->symbol;
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
        return;
    struct queries inside =
        queries_within(queries, symbol->st_value, symbol->st_value + symbol->st_size);
    const char *linked = inside.count ? symbol_walk_name(walk) : "";
    if (!linked[0])
        return;
    char *name = demangle(linked);
    const char *kept = name ? string_pool_intern(&queries->found->strings, name) : NULL;
    free(name);
    for (size_t index = 0; kept && index < inside.count; index++)
        if (is_better_name(kept, inside.locations[index].function))
            inside.locations[index].function = kept;
}

/* The linker's tables of jumps, in .plt, .plt.got and .plt.sec, have no symbols. */
static void answer_from_jump_tables(Elf *elf, const struct queries *queries)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!text_starts_with(section_name(elf, section, &header), ".plt"))
            continue;
        struct queries inside =
            queries_within(queries, header.sh_addr, header.sh_addr + header.sh_size);
        for (size_t index = 0; index < inside.count; index++)
            inside.locations[index].function =
                string_pool_intern(&queries->found->strings, "[jumps to libraries]");
    }
}

void symbol_table_answer(Elf *elf, const struct queries *queries)
{
    answer_from_jump_tables(elf, queries);
    for (struct symbol_walk walk = {.elf = elf}; symbol_walk_next(&walk);)
        answer_from_symbol(&walk, queries);
}

/* A cold part is entered only from its own function. */
static bool is_copy_of(const char *linked, const char *name)
{
    size_t length = strlen(name);
    return strncmp(linked, name, length) == 0 &&
           (!linked[length] || (linked[length] == '.' && !strstr(linked + length, ".cold")));
}

uint64_t symbol_table_address(Elf *elf, const char *name)
{
    uint64_t address = 0;
    for (struct symbol_walk walk = {.elf = elf}; symbol_walk_next(&walk);) {
        const GElf_Sym *symbol = &walk.symbol;
        if (walk.table.sh_type != SHT_SYMTAB || GELF_ST_TYPE(symbol->st_info) != STT_FUNC ||
            !is_copy_of(symbol_walk_name(&walk), name))
            continue;
        if (symbol->st_shndx == SHN_UNDEF || (address && address != symbol->st_value))
            return 0;
        address = symbol->st_value;
    }
    return address;
}
