#include "report/symbols/variables.h"

#include "common/sources/heap/rows.h"
#include "report/symbols/demangle.h"
#include "report/symbols/elf_files.h"
#include "report/symbols/symbol_walk.h"

#include <stdlib.h>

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
