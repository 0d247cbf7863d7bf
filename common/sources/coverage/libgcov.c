#include "common/sources/coverage/libgcov.h"

#include "common/base/plugin.h"
#include "common/base/text.h"
#include "common/core/module.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum symbol { SYMBOL_ROOT, SYMBOL_DUMP, SYMBOL_OF_CLANG, SYMBOL_COUNT };

static void look_up(Elf *elf, uintptr_t bias, uintptr_t addresses[SYMBOL_COUNT])
{
    static const char *const names[SYMBOL_COUNT] = {"__gcov_root", "__gcov_dump_one",
                                                    "llvm_gcda_start_file"};
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int index = 0; gelf_getsym(table, index, &symbol); index++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            for (int wanted = 0; name && wanted < SYMBOL_COUNT; wanted++)
                if (symbol.st_shndx != SHN_UNDEF && strcmp(name, names[wanted]) == 0)
                    addresses[wanted] = bias + symbol.st_value;
        }
    }
}

/* A call to an address from another build would crash the job. */
static bool is_what_was_loaded(Elf *elf, const struct dl_phdr_info *loaded)
{
    size_t bytes = 0;
    const char *image = elf_rawfile(elf, &bytes);
    for (int index = 0; index < loaded->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            (segment->p_offset + segment->p_filesz > bytes ||
             memcmp(image + segment->p_offset, (void *)(loaded->dlpi_addr + segment->p_vaddr),
                    segment->p_filesz) != 0))
            return false;
    }
    return true;
}

static void name_module(Elf *elf, struct libgcov *libgcov)
{
    const void *id;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &id);
    text_copy(libgcov->module, sizeof libgcov->module, bytes > 0 ? "" : libgcov->path);
    for (ssize_t index = 0; index < bytes; index++)
        text_append(libgcov->module, sizeof libgcov->module, "%02x",
                    ((const unsigned char *)id)[index]);
}

static bool find_in(struct reading *reading, Elf *elf, const struct dl_phdr_info *loaded,
                    struct libgcov *libgcov)
{
    uintptr_t addresses[SYMBOL_COUNT] = {0};
    look_up(elf, loaded->dlpi_addr, addresses);
    if (!addresses[SYMBOL_OF_CLANG] && !(addresses[SYMBOL_ROOT] && addresses[SYMBOL_DUMP]))
        return false;
    libgcov->path = module_path(module_place_of((uintptr_t)loaded->dlpi_phdr).module);
    if (addresses[SYMBOL_OF_CLANG])
        return reading_fail(reading,
                            "%s has clang's counters, which gcov cannot read; build it with GCC",
                            libgcov->path);
    if (!is_what_was_loaded(elf, loaded))
        return reading_fail(reading, "%s was replaced while the job ran", libgcov->path);
    libgcov->root = (const struct gcov_root *)addresses[SYMBOL_ROOT];
    libgcov->dump = (void (*)(struct gcov_root *))addresses[SYMBOL_DUMP];
    name_module(elf, libgcov);
    return true;
}

bool libgcov_find(struct reading *reading, const struct dl_phdr_info *loaded,
                  struct libgcov *libgcov)
{
    /* The loader's name may be relative to a folder that the program has left. */
    const char *path = loaded->dlpi_name[0] ? loaded->dlpi_name : "/proc/thread-self/exe";
    if (path[0] != '/')
        path = module_path(module_place_of((uintptr_t)loaded->dlpi_phdr).module);
    int file = path[0] == '/' ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool found = elf && find_in(reading, elf, loaded, libgcov);
    elf_end(elf);
    close(file);
    return found;
}

bool libgcov_dump(struct reading *reading, const struct libgcov *libgcov, struct gcov_unit *units)
{
    if (libgcov->root->run_counted)
        return reading_fail(reading,
                            "%s had already written its .gcda files, which adds earlier runs to "
                            "its counters",
                            libgcov->path);
    /* Other threads may be reading the environment, so it is swapped whole, and never freed. */
    static char assignment[PATH_MAX + 16];
    text_copy(assignment, sizeof assignment, "GCOV_PREFIX=");
    text_append(assignment, sizeof assignment, "%s", reading->folder);
    char **programs = *program_symbols.environment,
         **ours = environment_with(assignment, "GCOV_PREFIX");
    if (!ours)
        return reading_fail(reading, "memory ran out");
    *program_symbols.environment = ours;
    libgcov->dump(&(struct gcov_root){.units = units});
    *program_symbols.environment = programs;
    return true;
}
