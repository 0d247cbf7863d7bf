#include "common/sources/python/places.h"

#include "common/base/hash.h"
#include "common/base/kernel_memory.h"
#include "common/base/text.h"
#include "common/core/module.h"
#include "common/core/state_file.h"
#include "common/sources/io/mapped_table.h"
#include "common/sources/io/slow_work.h"

/* Code that a program makes as it runs gets only this part of the files and lines, so that there is
 * room for real files however much of it there is. */
enum { ROOM_PER_GENERATED = 4 };

#define OTHER_FILE "<other Python code>"
#define OTHER_FUNCTION "[other Python code]"
enum { OTHER_LINE = 1 };

struct python_places *_Atomic python_places;

struct registry {
    struct python_places shared;
    struct table files_by_name, lines_by_place;
    struct block *open_block;
    unsigned file_count, line_count, generated_files, generated_lines, evictions;
    struct loaded_code files[MOST_PYTHON_FILES];
    char path[PATH_MAX];
};

/* Taken only inside io_run_slowly(), since any signal's handler may need it. */
static pthread_mutex_t lock;

static const struct loaded_code *add_file(struct registry *registry, const char *path)
{
    uint32_t module = registry->file_count < MOST_PYTHON_FILES ? module_of_script(path) : 0;
    if (!module)
        return NULL;
    struct loaded_code *file = &registry->files[registry->file_count++];
    *file = (struct loaded_code){
        .module = module, .owner = OWNER_PROGRAM, .module_hash = hash_bytes(path, strlen(path))};
    return file;
}

static unsigned add_line(struct registry *registry, const struct loaded_code *file, uint64_t offset,
                         const char *function)
{
    struct python_line_record *record =
        registry->line_count + 1 < MOST_PYTHON_LINES
            ? state_file_add_record(&registry->open_block, RECORD_PYTHON_LINE, sizeof *record, 0)
            : NULL;
    if (!record)
        return 0;
    text_copy(record->function, sizeof record->function, function);
    record->place.offset = offset;
    __atomic_store_n(&record->place.module, file->module, __ATOMIC_RELEASE);
    unsigned number = ++registry->line_count;
    registry->shared.places[number] = record->place;
    registry->shared.files[number] = file;
    return number;
}

static struct registry *open_registry(void)
{
    if (python_places)
        return (struct registry *)python_places;
    struct registry *registry = memory_map(sizeof *registry);
    if (!registry)
        return NULL;
    table_init(&registry->files_by_name);
    table_init(&registry->lines_by_place);
    const struct loaded_code *other = add_file(registry, OTHER_FILE);
    if (!other || add_line(registry, other, 0, OTHER_FUNCTION) != OTHER_LINE) {
        kernel_munmap(registry, sizeof *registry);
        return NULL;
    }
    module_set_stand_ins(registry->shared.places, MOST_PYTHON_LINES);
    python_places = &registry->shared;
    return registry;
}

static bool is_generated(const char *path)
{
    return path[0] != '/' && !text_starts_with(path, "<frozen ");
}

/* Of the name in `registry->path`. NULL if there is no room. */
static const struct loaded_code *find_file(struct registry *registry)
{
    char *path = registry->path;
    uint64_t key = hash_bytes(path, strlen(path)) | 1;
    const struct loaded_code *file = table_find(&registry->files_by_name, key);
    if (file)
        return file;
    python_file_resolve(path);
    if (is_generated(path) && registry->generated_files >= MOST_PYTHON_FILES / ROOM_PER_GENERATED)
        return NULL;
    file = add_file(registry, path[0] ? path : "?");
    registry->generated_files += is_generated(path);
    if (file)
        mapped_table_put(&registry->files_by_name, key, (void *)file);
    return file;
}

/* 0 if there is no room. */
static unsigned find_line(struct registry *registry, const struct loaded_code *file,
                          const char *function, uint32_t line)
{
    uint64_t name = hash_add(0, hash_bytes(function, strlen(function)));
    uint64_t offset = name >> (64 - PYTHON_FUNCTION_BITS) << PYTHON_LINE_BITS |
                      (line >> PYTHON_LINE_BITS ? 0 : line);
    uint64_t key = hash_add(hash_add(0, file->module), offset) | 1;
    uintptr_t number = (uintptr_t)table_find(&registry->lines_by_place, key);
    bool is_limited = is_generated(module_path(file->module));
    if (number ||
        (is_limited && registry->generated_lines >= MOST_PYTHON_LINES / ROOM_PER_GENERATED))
        return (unsigned)number;
    number = add_line(registry, file, offset, function);
    registry->generated_lines += is_limited;
    if (number) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        mapped_table_put(&registry->lines_by_place, key, (void *)number);
    return (unsigned)number;
}

struct lesson {
    unsigned (*work_out)(struct registry *registry, const struct lesson *lesson);
    uint64_t key;
    struct python_walk *walk;
    struct python_frame frame;
    unsigned answer;
};

static bool read_path(struct registry *registry, const struct lesson *lesson)
{
    return python_read_string(lesson->walk, lesson->frame.file, registry->path,
                              sizeof registry->path);
}

static unsigned work_out_kind(struct registry *registry, const struct lesson *lesson)
{
    return read_path(registry, lesson) ? python_file_kind_of(registry->path) : 0;
}

static unsigned work_out_line(struct registry *registry, const struct lesson *lesson)
{
    char function[sizeof(struct python_line_record){0}.function];
    uint32_t line = python_line_of(lesson->walk, &lesson->frame);
    if (!line || !read_path(registry, lesson) ||
        !python_read_string(lesson->walk, lesson->frame.name, function, sizeof function))
        return 0;
    const struct loaded_code *file = find_file(registry);
    unsigned number = file ? find_line(registry, file, function, line) : 0;
    if (!number)
        lesson->walk->python->record->is_truncated = true;
    return number ? number : OTHER_LINE;
}

static uint64_t key_outside_scripts(const struct interpreter *python, bool is_ending)
{
    return hash_add(python->code->module, is_ending);
}

static unsigned work_out_outside(struct registry *registry, const struct lesson *lesson)
{
    const struct interpreter *python = lesson->walk->python;
    bool is_ending = lesson->key == key_outside_scripts(python, true);
    return find_line(registry, &python->stand_in,
                     is_ending ? "[Python shutdown]" : "[Python interpreter]", 0);
}

static void remember(struct registry *registry, uint64_t key, unsigned number)
{
    _Atomic uint64_t *set = registry->shared.cache[key % CACHE_SETS];
    unsigned way = 0;
    while (way < CACHE_WAYS && set[way])
        way++;
    if (way == CACHE_WAYS)
        way = table_hash(++registry->evictions) % CACHE_WAYS;
    set[way] = (key & ~(uint64_t)CACHE_NUMBER_MASK) | number;
}

static void learn_with_lock(void *argument)
{
    struct lesson *lesson = argument;
    pthread_mutex_lock(&lock);
    struct registry *registry = open_registry();
    lesson->answer = registry ? lesson->work_out(registry, lesson) : 0;
    if (lesson->answer)
        remember(registry, lesson->key, lesson->answer);
    pthread_mutex_unlock(&lock);
}

static unsigned learn(struct lesson lesson)
{
    io_run_slowly(learn_with_lock, &lesson);
    return lesson.answer;
}

unsigned python_learn_kind(struct python_walk *walk, struct python_frame frame, uint64_t key)
{
    return key ? learn((struct lesson){work_out_kind, key, walk, frame, 0}) : 0;
}

unsigned python_learn_line(struct python_walk *walk, struct python_frame frame, uint64_t key)
{
    return learn((struct lesson){work_out_line, key, walk, frame, 0});
}

unsigned python_line_outside_scripts(struct interpreter *python)
{
    uint64_t key = key_outside_scripts(python, python->is_finalizing());
    unsigned number = python_cache_find(key);
    struct python_walk walk;
    walk.python = python;
    return number ? number : learn((struct lesson){work_out_outside, key, .walk = &walk});
}

void python_places_open(void)
{
    pthread_mutex_init(&lock, NULL);
    python_places = NULL;
}
