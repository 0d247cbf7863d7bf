#include "common/core/code/exports.h"

#include <string.h>

// NOLINTBEGIN(performance-no-int-to-ptr)
static const void *table_of(const struct image *image, int64_t tag)
{
    const ElfW(Dyn) *entry = NULL;
    for (size_t index = 0; index < image->segment_count; index++)
        if (image->segments[index].p_type == PT_DYNAMIC)
            entry = (const void *)(image->bias + image->segments[index].p_vaddr);
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    if (!entry || entry->d_tag != tag)
        return NULL;
    /* The loader adds the bias to these, unless they are read-only. */
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(image_segment_at(image, address) ? address : address + image->bias);
}

struct hash_table {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    ElfW(Addr) filter[];
};

void *image_export(const struct image *image, const char *name)
{
    const struct hash_table *table = table_of(image, DT_GNU_HASH);
    const ElfW(Sym) *symbols = table_of(image, DT_SYMTAB);
    const char *names = table_of(image, DT_STRTAB);
    if (!table || !table->bucket_count || !symbols || !names)
        return NULL;
    uint32_t hash = 5381;
    for (const char *character = name; *character; character++)
        hash = hash * 33 + (unsigned char)*character;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    for (uint32_t index = buckets[hash % table->bucket_count];
         index && index >= table->first_symbol; index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        uint32_t listed = hashes[index - table->first_symbol];
        if ((listed | 1) == (hash | 1) && symbol->st_shndx != SHN_UNDEF &&
            strcmp(names + symbol->st_name, name) == 0)
            return (void *)(image->bias + symbol->st_value);
        /* The lowest bit ends a bucket. */
        if (listed & 1)
            break;
    }
    return NULL;
}
// NOLINTEND(performance-no-int-to-ptr)
