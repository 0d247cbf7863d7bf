#include "report/symbols/symbol_table.h"

#include "common/base/text.h"
#include "common/sources/heap/rows.h"
#include "report/symbols/demangle.h"
#include "report/symbols/elf_files.h"
#include "report/symbols/lambdas.h"

#include <stdlib.h>
#include <string.h>

/* Of the names for one piece of code, the public one has the fewest leading underscores, and then
 * the fewest letters: sqrt is also sqrtf32x. */
static bool is_better_name(const char *name, const char *known)
{
    if (!known)
        return true;
    size_t own = strspn(name, "_"), other = strspn(known, "_");
    return own != other ? own < other : strlen(name) < strlen(known);
}

static void answer_from_symbol(const struct symbol_walk *walk, const struct queries *queries)
{
    const GElf_Sym *symbol = &walk->symbol;
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF)
        return;
    struct queries inside =
        queries_within(queries, symbol->st_value, symbol->st_value + symbol->st_size);
    const char *linked = inside.count ? symbol_walk_name(walk) : "";
    /* Before version 17, clang does not say whose OpenMP body it is. Its caller will. */
    if (!linked[0] || (linked[0] == '.' && is_outlined_name(linked)))
        return;
    char *name = name_if_lambda(demangle(linked), 0);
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

enum { MOST_VARIABLES = 32, LEAST_VARIABLE_BYTES = 1024 };

/* The largest first. The spare entry takes the one that drops out. */
struct largest {
    size_t count;
    struct variable_row items[MOST_VARIABLES + 1];
};

static void offer(struct largest *largest, struct variable_row variable)
{
    for (size_t index = 0; index < largest->count; index++)
        if (largest->items[index].address == variable.address)
            return;
    size_t at = largest->count;
    for (; at > 0 && largest->items[at - 1].bytes < variable.bytes; at--)
        largest->items[at] = largest->items[at - 1];
    largest->items[at] = variable;
    largest->count += largest->count < MOST_VARIABLES;
}

static bool is_large_variable(const GElf_Sym *symbol)
{
    return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_size >= LEAST_VARIABLE_BYTES && symbol->st_size <= INT64_MAX &&
           symbol->st_value <= INT64_MAX;
}

static void offer_all(struct largest *largest, Elf *elf, const char *module)
{
    for (struct symbol_walk walk = {.elf = elf}; symbol_walk_next(&walk);) {
        const char *name = is_large_variable(&walk.symbol) ? symbol_walk_name(&walk) : "";
        if (name[0])
            offer(largest, (struct variable_row){module, (int64_t)walk.symbol.st_value, name,
                                                 (int64_t)walk.symbol.st_size});
    }
}

void variables_find(const struct profile *profile, struct profile *found)
{
    FOR_EACH_ROW (static_data_row, data, profile, ROWS_STATIC_DATA) {
        const struct module_row *module =
            profile_find(profile, ROWS_MODULES, &(struct module_row){.module = data->module});
        if (!module)
            continue;
        struct elf_files files;
        struct largest largest = {0};
        elf_files_open(&files, module);
        offer_all(&largest, files.code.elf, data->module);
        offer_all(&largest, files.debug.elf, data->module);
        for (size_t index = 0; index < largest.count; index++) {
            char *name = demangle(largest.items[index].name);
            if (name)
                largest.items[index].name = name;
            profile_add(found, ROWS_VARIABLES, &largest.items[index]);
            free(name);
        }
        elf_files_close(&files);
    }
}
