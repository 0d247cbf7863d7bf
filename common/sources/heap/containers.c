#include "common/sources/heap/containers.h"

#include "common/base/kernel_memory.h"
#include "common/base/surroundings.h"
#include "common/base/system_library.h"
#include "common/core/module.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct ranges {
    size_t count;
    struct range {
        uint64_t start, end;
    } items[];
};

static struct ranges none;
static struct ranges *_Atomic by_module[MOST_MODULES + 1];

/* NULL unless the file has those bytes, suitably aligned. */
static const void *part_of(struct byte_span file, uint64_t offset, uint64_t bytes, size_t alignment)
{
    bool fits = offset <= file.count && bytes <= file.count - offset && offset % alignment == 0;
    return fits ? file.bytes + offset : NULL;
}

static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static struct ranges *read_symbols(struct byte_span file, const Elf64_Shdr *table,
                                   const Elf64_Shdr *strings)
{
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size, alignof(Elf64_Sym));
    const char *names = part_of(file, strings->sh_offset, strings->sh_size, 1);
    if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1])
        return NULL;
    size_t count = table->sh_size / sizeof *symbols;
    struct ranges *ranges = malloc(sizeof *ranges + count * sizeof *ranges->items);
    if (!ranges)
        return NULL;
    ranges->count = 0;
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++)
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size &&
            symbol->st_name < strings->sh_size && is_allocator_name(names + symbol->st_name))
            ranges->items[ranges->count++] =
                (struct range){symbol->st_value, symbol->st_value + symbol->st_size};
    qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
    struct ranges *trimmed =
        realloc(ranges, sizeof *ranges + ranges->count * sizeof *ranges->items);
    return trimmed ? trimmed : ranges;
}

/* libelf would do this, but every process of the job would have to load it. */
static struct ranges *read_elf(struct byte_span file)
{
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header, 1);
    const Elf64_Shdr *sections =
        header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0
            ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections,
                      alignof(Elf64_Shdr))
            : NULL;
    const Elf64_Shdr *table = NULL;
    for (size_t index = 0; sections && index < header->e_shnum; index++)
        if (sections[index].sh_type == SHT_SYMTAB ||
            (sections[index].sh_type == SHT_DYNSYM && !table))
            table = &sections[index];
    return table && table->sh_link < header->e_shnum
               ? read_symbols(file, table, &sections[table->sh_link])
               : NULL;
}

static COLD struct ranges *read_module(uint32_t module)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    struct ranges *ranges = NULL;
    struct stat status;
    int file = open(module_path(module), O_RDONLY | O_CLOEXEC);
    if (file >= 0 && fstat(file, &status) == 0) {
        size_t bytes = (size_t)status.st_size;
        void *mapped = kernel_mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
        if (mapped != MAP_FAILED) {
            ranges = read_elf((struct byte_span){mapped, bytes});
            kernel_munmap(mapped, bytes);
        }
    }
    if (file >= 0)
        close(file);
    if (!atomic_compare_exchange_strong(&by_module[module], &(struct ranges *){NULL},
                                        ranges ? ranges : &none))
        free(ranges);
    surroundings_restore(&saved);
    return by_module[module];
}

static int against_range(const void *offset, const void *item)
{
    const struct range *range = item;
    return (*(const uint64_t *)offset >= range->end) - (*(const uint64_t *)offset < range->start);
}

bool containers_hold(struct place place)
{
    const struct ranges *ranges = by_module[place.module];
    if (!ranges)
        ranges = read_module(place.module);
    return bsearch(&place.offset, ranges->items, ranges->count, sizeof *ranges->items,
                   against_range);
}

void containers_forget(void)
{
    for (size_t module = 0; module < COUNT_OF(by_module); module++)
        by_module[module] = NULL;
}
