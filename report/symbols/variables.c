#include "report/symbols/variables.h"

#include "common/profile/heap_rows.h"
#include "report/symbols/demangle.h"
#include "report/symbols/elf_files.h"

#include <gelf.h>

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
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
            const char *name =
                is_large_variable(&symbol) ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
            if (name && name[0])
                offer(largest, (struct variable_row){module, (int64_t)symbol.st_value, name,
                                                     (int64_t)symbol.st_size});
        }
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
            char name[NAME_BYTES];
            demangle(largest.items[index].name, name);
            largest.items[index].name = name;
            profile_add(found, ROWS_VARIABLES, &largest.items[index]);
        }
        elf_files_close(&files);
    }
}
