#include "common/core/module.h"

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/base/surroundings.h"
#include "common/base/text.h"
#include "common/core/alternate_stack.h"
#include "common/core/code/unloading.h"
#include "common/core/state_file.h"
#include "common/profile/path_records.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct known_module {
    uint64_t identity;
    struct module_record *record;
    const char *path; /* whole, which the record's may not be */
    bool is_script;
};

/* The handler of a sample takes the lock, so its holder must not allocate. */
static struct {
    pthread_mutex_t lock;
    struct block *open_block;
    bool are_private;
    _Atomic uint32_t count;
    const struct place *_Atomic stand_ins;
    size_t stand_in_count;
    struct mapping mapping; /* too large for a small stack */
    struct known_module known[MOST_MODULES];
} modules;

static uint64_t identity_of(const struct image *image)
{
    struct byte_span id = image_build_id(image);
    if (id.count)
        return hash_bytes(id.bytes, id.count);
    return hash_add(hash_bytes(image->segments, image->segment_count * sizeof *image->segments),
                    image->bias);
}

static const struct module_record *find_record(uint64_t identity)
{
    for (uint32_t index = 0; index < modules.count; index++)
        if (modules.known[index].identity == identity)
            return modules.known[index].record;
    return NULL;
}

static struct module_record *new_record(void)
{
    size_t bytes = sizeof(struct module_record);
    return modules.are_private
               ? memory_map(bytes)
               : state_file_add_record(&modules.open_block, RECORD_MODULE, bytes, 0);
}

/* A copy of a path that its record is too small for. NULL for any other. */
static const char *copy_long_path(const struct module_record *record, const char *path)
{
    char *copy = strlen(path) < sizeof record->path ? NULL : memory_map(PATH_MAX);
    if (copy)
        text_copy(copy, PATH_MAX, path);
    return copy;
}

static void publish_path_end(const struct known_module *module)
{
    if (modules.are_private || module->path == module->record->path)
        return;
    path_end_fill(state_file_add_single(RECORD_PATH_END, sizeof(struct path_end_record)),
                  module->record->number, module->path + strlen(module->record->path));
}

static uint64_t identity_of_script(const char *path)
{
    return hash_add(0, hash_bytes(path, strlen(path)));
}

/* `path` is the kernel's name for the file. The loader's is empty for the program, and may be
 * relative to a folder that the program has left. A script has no image. */
static const struct module_record *add_record(const struct image *image, const char *path)
{
    static const char digits[] = "0123456789abcdef";
    struct module_record *record = modules.count < MOST_MODULES ? new_record() : NULL;
    if (!record)
        return NULL;
    struct byte_span id = image ? image_build_id(image) : (struct byte_span){0};
    for (size_t byte = 0; byte < id.count && 2 * byte + 2 < sizeof record->build_id; byte++) {
        record->build_id[2 * byte] = digits[id.bytes[byte] / 16];
        record->build_id[2 * byte + 1] = digits[id.bytes[byte] % 16];
    }
    text_copy(record->path, sizeof record->path, path[0] ? path : "?");
    record->number = modules.count + 1;
    const char *copy = copy_long_path(record, path);
    modules.known[modules.count] =
        (struct known_module){image ? identity_of(image) : identity_of_script(path), record,
                              copy ? copy : record->path, !image};
    publish_path_end(&modules.known[modules.count]);
    modules.count++;
    return record;
}

struct loader_search {
    uintptr_t address;
    struct image image;
    struct place place;
};

static int inspect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct loader_search *search = context;
    search->image = (struct image){module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum};
    return image_segment_at(&search->image, search->address) != NULL;
}

static void find_place(void *argument)
{
    struct loader_search *search = argument;
    uintptr_t address = search->address;
    if (!dl_iterate_phdr(inspect_module, search))
        return;
    pthread_mutex_lock(&modules.lock);
    const struct module_record *record = find_record(identity_of(&search->image));
    if (!record)
        record = add_record(&search->image,
                            mapping_find(address, &modules.mapping) ? modules.mapping.path : "");
    pthread_mutex_unlock(&modules.lock);
    const ElfW(Phdr) *segment = image_segment_at(&search->image, address);
    unloading_watch(search->image.bias + segment->p_vaddr, segment->p_memsz);
    search->place = (struct place){address - search->image.bias, record ? record->number : 0};
}

void module_set_stand_ins(const struct place *places, size_t count)
{
    modules.stand_in_count = count;
    modules.stand_ins = places;
}

const struct place *module_stand_in(uintptr_t address)
{
    const struct place *places = modules.stand_ins;
    size_t index = (address - (uintptr_t)places) / sizeof *places;
    return places && index < modules.stand_in_count ? &places[index] : NULL;
}

struct place module_place_of(uintptr_t address)
{
    const struct place *stand_in = module_stand_in(address);
    if (stand_in)
        return *stand_in;
    struct loader_search search = {.address = address};
    alternate_stack_run(find_place, &search);
    return search.place;
}

struct module_search module_search_mappings(uintptr_t address)
{
    struct surroundings saved;
    surroundings_hold(&saved);
    struct module_search search = {0};
    pthread_mutex_lock(&modules.lock);
    if (mapping_find(address, &modules.mapping)) {
        search.mapping_start = modules.mapping.start;
        search.mapping_end = modules.mapping.end;
        if (image_from_mapping(&modules.mapping, address, &search.image)) {
            search.record = find_record(identity_of(&search.image));
            if (!search.record)
                search.record = add_record(&search.image, modules.mapping.path);
        }
    }
    pthread_mutex_unlock(&modules.lock);
    surroundings_restore(&saved);
    return search;
}

const char *module_path(uint32_t number)
{
    return number && number <= modules.count ? modules.known[number - 1].path : "";
}

uint32_t module_of_script(const char *path)
{
    pthread_mutex_lock(&modules.lock);
    const struct module_record *record = find_record(identity_of_script(path));
    if (!record)
        record = add_record(NULL, path);
    pthread_mutex_unlock(&modules.lock);
    return record ? record->number : 0;
}

bool module_is_script(uint32_t number)
{
    return number && number <= modules.count && modules.known[number - 1].is_script;
}

void modules_keep_private(void)
{
    modules.are_private = true;
}

void modules_publish(void)
{
    pthread_mutex_lock(&modules.lock);
    uint32_t count = modules.are_private ? modules.count : 0;
    modules.are_private = false;
    for (uint32_t index = 0; index < count; index++) {
        struct module_record *record = new_record();
        if (record)
            *record = *modules.known[index].record;
        publish_path_end(&modules.known[index]);
    }
    pthread_mutex_unlock(&modules.lock);
}

void modules_forget(void)
{
    pthread_mutex_init(&modules.lock, NULL);
    modules.open_block = NULL;
    modules.count = 0;
    modules.stand_ins = NULL;
}
