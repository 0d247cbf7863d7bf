#include "common/sources/heap/static_data.h"

#include "common/core/code/owner.h"
#include "common/core/module.h"
#include "common/core/state_file.h"
#include "common/sources/heap/rows.h"

enum { LEAST_LIBRARY_BYTES = 256 << 10 };

static int inspect_module(struct dl_phdr_info *module, size_t size, void *open_block)
{
    (void)size;
    uint64_t bytes = 0;
    uintptr_t start = 0;
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && !start)
            start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            bytes += segment->p_memsz;
    }
    bool is_program = !module->dlpi_name[0];
    if (!is_program &&
        (bytes < LEAST_LIBRARY_BYTES || code_owner_of(module->dlpi_name) != OWNER_PROGRAM))
        return 0;
    struct static_data_record *record =
        state_file_add_record(open_block, RECORD_STATIC_DATA, sizeof *record, 0);
    if (record)
        *record = (struct static_data_record){module_place_of(start), bytes};
    return 0;
}

void static_data_record(void)
{
    dl_iterate_phdr(inspect_module, &(struct block *){NULL});
}
