#include "report/symbols/elf_files.h"

#include "common/base/system_library.h"
#include "common/base/text.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->elf = NULL;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    elf_version(EV_CURRENT);
    file->elf = NULL;
    /* Opening a FIFO would otherwise block. */
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0)
        return false;
    file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
    if (!file->elf)
        close(file->descriptor);
    else if (elf_kind(file->elf) != ELF_K_ELF)
        elf_file_close(file);
    return file->elf;
}

bool symbol_walk_next(struct symbol_walk *walk)
{
    while (!walk->entries || !gelf_getsym(walk->entries, walk->next++, &walk->symbol)) {
        walk->section = elf_nextscn(walk->elf, walk->section);
        if (!walk->section)
            return false;
        bool is_table = gelf_getshdr(walk->section, &walk->table) &&
                        (walk->table.sh_type == SHT_SYMTAB || walk->table.sh_type == SHT_DYNSYM);
        walk->entries = is_table ? elf_getdata(walk->section, NULL) : NULL;
        walk->next = 0;
    }
    return true;
}

const char *symbol_walk_name(const struct symbol_walk *walk)
{
    const char *name = elf_strptr(walk->elf, walk->table.sh_link, walk->symbol.st_name);
    return name ? name : "";
}

const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    bool readable = elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, header);
    const char *name = readable ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

enum { BUILD_ID_BYTES = 512 };

/* Empty if it has none. */
static void spell_build_id(Elf *elf, char spelled[BUILD_ID_BYTES])
{
    const void *id;
    ssize_t bytes = dwelf_elf_gnu_build_id(elf, &id);
    spelled[0] = '\0';
    for (ssize_t index = 0; index < bytes; index++)
        text_append(spelled, BUILD_ID_BYTES, "%02x", ((const unsigned char *)id)[index]);
}

static bool has_build_id(Elf *elf, const char *expected)
{
    char spelled[BUILD_ID_BYTES];
    spell_build_id(elf, spelled);
    return strcmp(spelled, expected) == 0;
}

/* The CRC-32 that .gnu_debuglink holds. */
static bool has_checksum(Elf *elf, uint32_t expected)
{
    size_t bytes = 0;
    const Bytef *image = (const Bytef *)elf_rawfile(elf, &bytes);
    return crc32_z(0, image, bytes) == expected;
}

static bool has_debug_info(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = section_name(elf, section, &header);
        if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0)
            return true;
    }
    return false;
}

static bool open_debug_file(struct elf_file *file, const char *path, const char *build_id,
                            uint32_t checksum)
{
    if (!elf_file_open(file, path))
        return false;
    if (!has_debug_info(file->elf) ||
        !(build_id ? has_build_id(file->elf, build_id) : has_checksum(file->elf, checksum)))
        elf_file_close(file);
    return file->elf;
}

static bool open_by_build_id(struct elf_file *file, const char *build_id)
{
    char path[PATH_MAX] = "";
    return build_id && strlen(build_id) > 2 &&
           text_append(path, sizeof path, DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id,
                       build_id + 2) &&
           open_debug_file(file, path, build_id, 0);
}

static void open_by_link(struct elf_files *files, const char *code_path, const char *build_id)
{
    static const struct {
        const char *root, *subfolder;
    } folders[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};

    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(files->code.elf, &checksum);
    int folder_length = (int)(text_base_name(code_path) - code_path);
    for (size_t index = 0; name && index < COUNT_OF(folders); index++) {
        char path[PATH_MAX] = "";
        if (text_append(path, sizeof path, "%s%.*s%s%s", folders[index].root, folder_length,
                        code_path, folders[index].subfolder, name) &&
            open_debug_file(&files->debug, path, build_id, checksum))
            return;
    }
}

/* The vDSO has no file, but this process maps the same one if it runs on the same kernel. */
static void open_vdso(struct elf_file *file, const char *build_id)
{
    Elf64_Ehdr *header =
        (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!header || !build_id)
        return;
    size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    *file = (struct elf_file){elf_memory((char *)header, bytes), -1};
    if (file->elf && !has_build_id(file->elf, build_id))
        elf_file_close(file);
}

const char *elf_files_open(struct elf_files *files, const struct module_row *module)
{
    *files = (struct elf_files){0};
    elf_version(EV_CURRENT);
    const char *build_id = module_has_build_id(module->module) ? module->module : NULL;
    if (strcmp(module->path, VDSO_PATH) == 0) {
        open_vdso(&files->code, build_id);
        return NULL;
    }
    const char *problem = NULL;
    if (!elf_file_open(&files->code, module->path)) {
        problem = "could not be read where the report was written";
    } else if (build_id && !has_build_id(files->code.elf, build_id)) {
        problem = "is no longer the build that ran";
        elf_file_close(&files->code);
    }
    if (!has_debug_info(files->code.elf) && !open_by_build_id(&files->debug, build_id) && !problem)
        open_by_link(files, module->path, build_id);
    return files->debug.elf ? NULL : problem;
}

bool elf_files_find_debug_info(Elf *elf, const char *path)
{
    char build_id[BUILD_ID_BYTES];
    spell_build_id(elf, build_id);
    struct elf_files files;
    elf_files_open(&files,
                   &(struct module_row){.module = build_id[0] ? build_id : path, .path = path});
    bool found = has_debug_info(elf) || files.debug.elf;
    elf_files_close(&files);
    return found;
}

struct timespec elf_files_built(const struct elf_files *files)
{
    struct stat code, debug;
    bool has_code = files->code.elf && fstat(files->code.descriptor, &code) == 0;
    bool has_debug = files->debug.elf && fstat(files->debug.descriptor, &debug) == 0;
    if (has_debug && (!has_code || debug.st_mtim.tv_sec < code.st_mtim.tv_sec))
        return debug.st_mtim;
    return has_code ? code.st_mtim : (struct timespec){0};
}

void elf_files_close(struct elf_files *files)
{
    elf_file_close(&files->code);
    elf_file_close(&files->debug);
}
