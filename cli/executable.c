#include "cli/executable.h"

#include "common/base/text.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool executable_find(const char *program, char path[PATH_MAX])
{
    text_copy(path, PATH_MAX, program);
    if (strchr(program, '/'))
        return is_executable(path);
    for (const char *folder = getenv("PATH"); folder;) {
        int length = (int)strcspn(folder, ":");
        path[0] = '\0';
        text_append(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", program);
        if (is_executable(path))
            return true;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return false;
}

static bool is_marked_pie(Elf *elf, const GElf_Phdr *dynamic)
{
    Elf_Data *entries =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(entries, index, &entry); index++)
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    return false;
}

/* The loader itself names no interpreter either, but it is a library and not a PIE. */
bool executable_is_static(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return false;
    bool is_program = header.e_type == ET_EXEC;
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type == PT_INTERP)
            return false;
        is_program |= segment.p_type == PT_DYNAMIC && is_marked_pie(elf, &segment);
    }
    return is_program;
}
