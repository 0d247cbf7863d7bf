#include "common/core/code/references.h"

#include "common/core/code/image.h"
#include "common/core/unwind/eh_frame.h"

#include <string.h>

enum { BYTES_WITH_NO_TABLES = 256 };

struct search {
    uintptr_t return_address;
    const char *text;
    struct image image;
    bool is_found;
};

/* Where the readable segment around an address ends; 0 if there is none. */
static uintptr_t readable_end(const struct image *image, uintptr_t address)
{
    const ElfW(Phdr) *segment = image_segment_at(image, address);
    return segment && (segment->p_flags & PF_R) ? image->bias + segment->p_vaddr + segment->p_memsz
                                                : 0;
}

/* The address may be anything, so a sanitizer must not see these loads. */
__attribute__((no_sanitize("address", "thread"))) static bool
holds_text(const struct search *search, uintptr_t address)
{
    size_t bytes = strlen(search->text) + 1, same = 0;
    if (excess_u64(readable_end(&search->image, address), address) < bytes)
        return false;
    while (same < bytes && ((const volatile char *)address)[same] == search->text[same])
        same++;
    return same == bytes;
}

static uint32_t word_at(uintptr_t address)
{
    uint32_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

#if defined(__x86_64__)
/* An instruction ends in the address, or in its distance from there. */
static bool code_refers(const struct search *search, uintptr_t start, uintptr_t end)
{
    for (uintptr_t at = start; at + sizeof(uint32_t) <= end; at++)
        if (holds_text(search, word_at(at)) ||
            holds_text(search, at + sizeof(uint32_t) + (uintptr_t)(int32_t)word_at(at)))
            return true;
    return false;
}
#else
/* ADRP gives the page, and later ADDs the rest. A linker may make one ADR of the first two. */
static bool code_refers(const struct search *search, uintptr_t start, uintptr_t end)
{
    uintptr_t registers[32] = {0};
    for (uintptr_t at = start; at + sizeof(uint32_t) <= end; at += sizeof(uint32_t)) {
        uint32_t word = word_at(at);
        uintptr_t distance = (uintptr_t)((int32_t)(word << 8) >> 13) << 2 | (word >> 29 & 3);
        uintptr_t *result = &registers[word & 31];
        if ((word & 0x9f000000) == 0x90000000)
            *result = (at & ~(uintptr_t)0xfff) + (distance << 12);
        else if ((word & 0x9f000000) == 0x10000000)
            *result = at + distance;
        else if ((word & 0xffc00000) == 0x91000000)
            *result = registers[word >> 5 & 31] + (word >> 10 & 0xfff);
        else
            continue;
        if (holds_text(search, *result))
            return true;
    }
    return false;
}
#endif

static int search_module(struct dl_phdr_info *module, size_t size, void *wanted)
{
    (void)size;
    struct search *search = wanted;
    search->image = (struct image){module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum};
    uintptr_t start = search->return_address, end = readable_end(&search->image, start);
    if (!end)
        return false;
    const unsigned char *index = image_unwind_index(&search->image);
    struct frame_entry function = {0};
    if (index && eh_frame_find(index, start - 1, &function))
        search->is_found = code_refers(search, function.start, min_u64(function.end, end));
    else
        search->is_found = code_refers(search, start, min_u64(start + BYTES_WITH_NO_TABLES, end));
    return true;
}

bool caller_refers_to(const void *return_address, const char *text)
{
    struct search search = {.return_address = (uintptr_t)return_address, .text = text};
    dl_iterate_phdr(search_module, &search);
    return search.is_found;
}
