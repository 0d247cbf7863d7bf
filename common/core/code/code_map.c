#include "common/core/code/code_map.h"

#include "common/base/hash.h"
#include "common/core/code/readable.h"
#include "common/core/module.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

enum { MOST_ENTRIES = 4096, MISSES_PER_RETRY = 256, MOST_FINGERPRINT_BYTES = 256 };

static struct {
    atomic_uint claimed;
    atomic_bool ready[MOST_ENTRIES];
    struct loaded_code entries[MOST_ENTRIES];
} map;

static bool is_still_loaded(const struct loaded_code *code)
{
    return code->is_permanent ||
           (page_is_readable((uintptr_t)code->fingerprint.bytes) &&
            hash_words(code->fingerprint.bytes, code->fingerprint.count) == code->fingerprint_hash);
}

/* The program, the vDSO, libc and this library are in most stacks, and cannot be unloaded. */
static bool is_permanent(const struct image *image)
{
    const uintptr_t addresses[] = {getauxval(AT_ENTRY), getauxval(AT_SYSINFO_EHDR),
                                   (uintptr_t)getauxval, (uintptr_t)is_permanent};
    for (size_t index = 0; index < COUNT_OF(addresses); index++)
        if (addresses[index] && image_segment_at(image, addresses[index]))
            return true;
    return false;
}

/* Within one page, so that one question to the kernel covers it. */
static struct byte_span choose_fingerprint(const struct image *image)
{
    struct byte_span fingerprint = image_build_id(image);
    if (!fingerprint.count)
        fingerprint = (struct byte_span){(const void *)image->segments,
                                         image->segment_count * sizeof *image->segments};
    uintptr_t start = (uintptr_t)fingerprint.bytes;
    fingerprint.count = min_u64(min_u64(fingerprint.count, MOST_FINGERPRINT_BYTES),
                                page_of(start) + SMALLEST_PAGE_BYTES - start);
    return fingerprint;
}

/* Two threads may add the same segment at once, which does no harm. */
static const struct loaded_code *add_entry(const struct module_search *search, uintptr_t address)
{
    const struct image *image = &search->image;
    const ElfW(Phdr) *segment = image_segment_at(image, address);
    unsigned index = map.claimed++;
    if (index >= MOST_ENTRIES || !segment)
        return NULL;
    const struct module_record *record = search->record;
    const char *path = module_path(record->number);
    const char *key = record->build_id[0] ? record->build_id : path;
    struct loaded_code *code = &map.entries[index];
    *code = (struct loaded_code){
        .start = image->bias + segment->p_vaddr,
        .end = image->bias + segment->p_vaddr + segment->p_memsz,
        .bias = image->bias,
        .unwind_index = image_unwind_index(image),
        .module = record->number,
        .owner = code_owner_of(path),
        .module_hash = hash_bytes(key, strlen(key)),
        .is_permanent = is_permanent(image),
        .fingerprint = choose_fingerprint(image),
    };
    code->fingerprint_hash = hash_words(code->fingerprint.bytes, code->fingerprint.count);
    map.ready[index] = true;
    return code;
}

static struct code_miss *find_miss(struct code_misses *misses, uintptr_t address)
{
    size_t count = misses ? min_u64(misses->count, COUNT_OF(misses->mappings)) : 0;
    for (size_t index = 0; index < count; index++)
        if (address >= misses->mappings[index].start && address < misses->mappings[index].end)
            return &misses->mappings[index];
    return NULL;
}

const struct loaded_code *code_map_find(uintptr_t address, struct code_misses *misses)
{
    size_t count = min_u64(map.claimed, MOST_ENTRIES);
    for (size_t index = count; index-- > 0;) {
        const struct loaded_code *code = &map.entries[index];
        if (map.ready[index] && address >= code->start && address < code->end &&
            is_still_loaded(code))
            return code;
    }
    struct code_miss *miss = find_miss(misses, address);
    if (miss && miss->left_before_retry-- > 0)
        return NULL;
    if (miss)
        *miss = (struct code_miss){0};
    if (count == MOST_ENTRIES || !page_is_readable(address))
        return NULL;
    struct module_search search = module_search_mappings(address);
    if (search.record)
        return add_entry(&search, address);
    if (misses && !miss)
        miss = &misses->mappings[misses->count++ % COUNT_OF(misses->mappings)];
    if (miss)
        *miss = (struct code_miss){search.mapping_start, search.mapping_end, MISSES_PER_RETRY};
    return NULL;
}

void code_map_forget(void)
{
    for (size_t index = min_u64(map.claimed, MOST_ENTRIES); index-- > 0;)
        map.ready[index] = false;
    map.claimed = 0;
}
