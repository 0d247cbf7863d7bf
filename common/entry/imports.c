#include "common/entry/imports.h"

#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, TABLE_SLOT = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    TABLE_SLOT = R_AARCH64_GLOB_DAT,
    POINTER = R_AARCH64_ABS64
};
#endif

static uint64_t number_of(const struct link_map *module, int64_t tag)
{
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the module's base to these, unless they are read-only. */
static const void *table_of(const struct link_map *module, int64_t tag)
{
    uint64_t address = number_of(module, tag);
    return (const void *)(address && address < module->l_addr ? address + module->l_addr : address);
}

/* Linkers put a module's code ahead of its tables. */
static bool leads_to_own_code(const struct link_map *module, void *const *slot)
{
    return (uintptr_t)*slot >= module->l_addr && (uintptr_t)*slot < (uintptr_t)slot;
}

static void visit_relocations(const struct link_map *module, const Elf64_Rela *relocations,
                              size_t first, size_t end, import_visitor *visit, void *context)
{
    const Elf64_Sym *symbols = table_of(module, DT_SYMTAB);
    const char *names = table_of(module, DT_STRTAB);
    for (size_t index = first; index < end; index++) {
        const Elf64_Rela *relocation = &relocations[index];
        uint32_t type = ELF64_R_TYPE(relocation->r_info);
        if ((type != CALL_SLOT && type != TABLE_SLOT && type != POINTER) || relocation->r_addend)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        void **slot = (void **)(module->l_addr + relocation->r_offset);
        visit(&(struct import){.name = names + symbol->st_name,
                               .slot = slot,
                               .is_unbound = type == CALL_SLOT && leads_to_own_code(module, slot),
                               .is_probe = type != CALL_SLOT && symbol->st_shndx == SHN_UNDEF &&
                                           ELF64_ST_BIND(symbol->st_info) == STB_WEAK},
              context);
    }
}

void imports_visit(const struct link_map *module, import_visitor *visit, void *context)
{
    /* The relocations that name no symbol come first, and are most of them. */
    visit_relocations(module, table_of(module, DT_RELA), number_of(module, DT_RELACOUNT),
                      number_of(module, DT_RELASZ) / sizeof(Elf64_Rela), visit, context);
    visit_relocations(module, table_of(module, DT_JMPREL), 0,
                      number_of(module, DT_PLTRELSZ) / sizeof(Elf64_Rela), visit, context);
}

struct rebinding {
    void **slot;
    void *target;
};

/* The loader's lock, which is held here, keeps two threads from protecting one page in turn. */
static int rebind_if_inside(struct dl_phdr_info *module, size_t size, void *wanted)
{
    (void)size;
    const struct rebinding *rebinding = wanted;
    uintptr_t page_bytes = (uintptr_t)getpagesize(), slot = (uintptr_t)rebinding->slot;
    uintptr_t page = slot & -page_bytes;
    bool is_data = false, is_protected = false;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[index];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            is_data |= slot >= start && slot < end;
        if (segment->p_type == PT_GNU_RELRO)
            is_protected |= page >= (start & -page_bytes) && page < (end & -page_bytes);
    }
    if (!is_data || (is_protected && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE)))
        return is_data;
    __atomic_store_n(rebinding->slot, rebinding->target, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect((void *)page, page_bytes, PROT_READ);
    return true;
}

void import_rebind(const struct import *import, void *target)
{
    dl_iterate_phdr(rebind_if_inside, &(struct rebinding){import->slot, target});
}

const char *imports_needed_library(const struct link_map *module, int number)
{
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && number-- == 0)
            return (const char *)table_of(module, DT_STRTAB) + entry->d_un.d_val;
    return NULL;
}

bool is_front_code(const void *address)
{
    /* The linker defines these, and puts the code between them. */
    extern const char start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    return (uintptr_t)address >= (uintptr_t)start && (uintptr_t)address < (uintptr_t)_DYNAMIC;
}
