#include "libompprof/code/range.h"

#include <link.h>
#include <string.h>

struct search {
    const void *address;
    struct code_range found;
    const char *path;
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
            search->path = module->dlpi_name;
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

const char *range_module_path(const void *address)
{
    struct search search = {.address = address, .path = ""};
    dl_iterate_phdr(inspect_module, &search);
    return search.path;
}

static int inspect_name(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const char *wanted = search->address, *slash = strrchr(module->dlpi_name, '/');
    if (strncmp(slash ? slash + 1 : module->dlpi_name, wanted, strlen(wanted)) != 0)
        return 0;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            search->found =
                (struct code_range){module->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return 1;
}

struct code_range range_of_library(const char *name_start)
{
    struct search search = {.address = name_start};
    dl_iterate_phdr(inspect_name, &search);
    return search.found;
}

bool range_is_readable(const void *address, size_t bytes)
{
    return range_holds(range_around(address), (const char *)address + bytes - 1);
}
