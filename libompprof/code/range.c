#include "libompprof/code/range.h"

#include <link.h>

struct search {
    const void *address;
    struct code_range found;
};

static int inspect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        struct code_range range = {module->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
            range_holds(range, search->address)) {
            search->found = range;
            return 1;
        }
    }
    return 0;
}

struct code_range range_around(const void *address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(inspect_module, &search);
    return search.found;
}

bool range_is_readable(const void *address, size_t bytes)
{
    return range_holds(range_around(address), (const char *)address + bytes - 1);
}
