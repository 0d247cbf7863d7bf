#include "common/core/unwind/eh_frame.h"

#include "common/core/unwind/registers.h"

#include <dwarf.h>

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70 };

struct index_header {
    uint8_t version, section_encoding, count_encoding, row_encoding;
    int32_t section;
    uint32_t count;
    struct {
        int32_t start, entry; /* from the header */
    } rows[];
};

static uint64_t read_pointer(struct cursor *cursor, unsigned encoding)
{
    uintptr_t base = (encoding & BASE_BITS) == DW_EH_PE_pcrel ? (uintptr_t)cursor->at : 0;
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_uleb128:
        return base + cursor_uleb128(cursor);
    case DW_EH_PE_sleb128:
        return base + (uint64_t)cursor_sleb128(cursor);
    case DW_EH_PE_udata2:
        return base + cursor_unsigned(cursor, 2);
    case DW_EH_PE_sdata2:
        return base + (uint64_t)cursor_signed(cursor, 2);
    case DW_EH_PE_udata4:
        return base + cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata4:
        return base + (uint64_t)cursor_signed(cursor, 4);
    default:
        return base + cursor_unsigned(cursor, 8);
    }
}

/* What follows an entry's length. Empty for the 64-bit form, which no linker writes. */
static struct cursor contents_at(const unsigned char *entry)
{
    uint32_t length;
    memcpy(&length, entry, sizeof length);
    entry += sizeof length;
    return (struct cursor){entry, entry + (length == UINT32_MAX ? 0 : length)};
}

static bool read_augmentation(const char *letters, struct cursor data, unsigned *encoding,
                              struct frame_entry *entry)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            *encoding = (unsigned)cursor_unsigned(&data, 1);
        else if (*letters == 'L')
            cursor_take(&data, 1);
        else if (*letters == 'P')
            read_pointer(&data, (unsigned)cursor_unsigned(&data, 1));
        else if (*letters == 'S')
            entry->is_signal_frame = true;
        else if (*letters != 'B') /* aarch64's other key for signing */
            return false;
    }
    return true;
}

/* Reads the common entry. Each compiler for this machine gives it a "z" augmentation. */
static bool read_common(struct cursor common, unsigned *encoding, struct frame_entry *entry)
{
    uint64_t id = cursor_unsigned(&common, 4), version = cursor_unsigned(&common, 1);
    const char *letters = (const char *)common.at;
    while (cursor_unsigned(&common, 1))
        ;
    if (id != 0 || (version != 1 && version != 3) || !cursor_has_more(&common) || letters[0] != 'z')
        return false;
    entry->code_factor = cursor_uleb128(&common);
    entry->data_factor = cursor_sleb128(&common);
    entry->is_signal_frame = false;
    uint64_t return_register = cursor_uleb128(&common);
    struct cursor data = cursor_take(&common, cursor_uleb128(&common));
    entry->common_instructions = common;
    return return_register == REGISTER_RETURN &&
           read_augmentation(letters + 1, data, encoding, entry);
}

static const unsigned char *search_index(const unsigned char *index, uintptr_t address)
{
    /* The one layout that GNU ld, gold, lld and mold write. */
    const struct index_header *header = (const void *)index;
    if (header->version != 1 || (header->section_encoding & FORMAT_BITS) != DW_EH_PE_sdata4 ||
        header->count_encoding != DW_EH_PE_udata4 ||
        header->row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    intptr_t wanted = (intptr_t)(address - (uintptr_t)index);
    uint32_t low = 0;
    for (uint32_t high = header->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (header->rows[middle].start <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + header->rows[low - 1].entry : NULL;
}

bool eh_frame_find(const unsigned char *index, uintptr_t address, struct frame_entry *entry)
{
    const unsigned char *found = search_index(index, address);
    if (!found)
        return false;
    struct cursor contents = contents_at(found);
    const unsigned char *common = contents.at;
    uint64_t distance = cursor_unsigned(&contents, 4);
    unsigned encoding = DW_EH_PE_absptr;
    if (!distance || !read_common(contents_at(common - distance), &encoding, entry))
        return false;
    entry->start = read_pointer(&contents, encoding);
    uint64_t bytes = read_pointer(&contents, encoding & FORMAT_BITS);
    entry->end = entry->start + bytes;
    cursor_take(&contents, cursor_uleb128(&contents));
    entry->instructions = contents;
    return address - entry->start < bytes;
}
