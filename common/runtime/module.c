#include "common/runtime/module.h"

#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/runtime/state_file.h"

#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct search {
    uintptr_t address;
    uintptr_t bias;
    char build_id[sizeof((struct module_record *)0)->build_id];
};

struct known_module {
    struct known_module *next;
    uintptr_t bias;
    struct module_record *record;
};

static struct {
    pthread_mutex_t lock;
    struct block *open_block;
    struct known_module *first;
    uint32_t count;
} modules = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t round_up(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static void find_build_id(struct search *search, const ElfW(Phdr) * segment)
{
    const unsigned char *notes = (const unsigned char *)(search->bias + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t contents = round_up(at + sizeof *note + note->n_namesz, alignment);
        if (contents + note->n_descsz > segment->p_memsz)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            for (size_t byte = 0; byte < note->n_descsz; byte++)
                text_append(search->build_id, sizeof search->build_id, "%02x",
                            notes[contents + byte]);
        at = round_up(contents + note->n_descsz, alignment);
    }
}

static int inspect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    bool holds_address = false;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        holds_address |= segment->p_type == PT_LOAD &&
                         search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    }
    if (!holds_address)
        return 0;
    search->bias = module->dlpi_addr;
    for (int index = 0; index < module->dlpi_phnum; index++)
        if (module->dlpi_phdr[index].p_type == PT_NOTE)
            find_build_id(search, &module->dlpi_phdr[index]);
    return 1;
}

/* The kernel's name for the file. The loader's is empty for the program, and may be relative to a
 * folder that the program has left. */
static void find_path(uintptr_t address, char *path, size_t size)
{
    text_copy(path, size, "?");
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, maps) > 0) {
        char *after_start;
        uintptr_t start = strtoumax(line, &after_start, 16);
        const char *file = strchr(line, '/');
        if (file && address >= start && address < strtoumax(after_start + 1, NULL, 16)) {
            const char *mark = strstr(file, " (deleted)\n");
            text_copy_trimmed(path, size, file, mark ? (size_t)(mark - file) : strlen(file));
            break;
        }
    }
    free(line);
    fclose(maps);
}

static uint32_t number_of(const struct search *search)
{
    for (const struct known_module *known = modules.first; known; known = known->next)
        if (known->bias == search->bias && strcmp(known->record->build_id, search->build_id) == 0)
            return known->record->number;

    struct known_module *added = malloc(sizeof *added);
    struct module_record *record =
        added ? state_file_add_record(&modules.open_block, RECORD_MODULE, sizeof *record, 0) : NULL;
    if (!record) {
        free(added);
        return 0;
    }
    text_copy(record->build_id, sizeof record->build_id, search->build_id);
    find_path(search->address, record->path, sizeof record->path);
    record->number = ++modules.count;
    *added = (struct known_module){modules.first, search->bias, record};
    modules.first = added;
    return record->number;
}

struct place module_place_of(uintptr_t address)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    struct place place = {0};
    struct search search = {.address = address};
    if (dl_iterate_phdr(inspect_module, &search)) {
        pthread_mutex_lock(&modules.lock);
        place = (struct place){address - search.bias, number_of(&search)};
        pthread_mutex_unlock(&modules.lock);
    }
    surroundings_restore(&saved);
    return place;
}

const char *module_path(uint32_t number)
{
    pthread_mutex_lock(&modules.lock);
    const struct known_module *known = modules.first;
    while (known && known->record->number != number)
        known = known->next;
    pthread_mutex_unlock(&modules.lock);
    return known ? known->record->path : "";
}
