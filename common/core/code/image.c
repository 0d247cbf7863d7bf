#include "common/core/code/image.h"

#include "common/core/code/readable.h"

#include <string.h>

static bool read_segments(uintptr_t file_start, struct image *image)
{
    const ElfW(Ehdr) *header = (const void *)file_start;
    if (!page_is_readable(file_start) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phentsize != sizeof *image->segments || header->e_phoff > SMALLEST_PAGE_BYTES ||
        header->e_phoff + header->e_phnum * sizeof *image->segments > SMALLEST_PAGE_BYTES)
        return false;
    image->segments = (const void *)(file_start + header->e_phoff);
    image->segment_count = header->e_phnum;
    return true;
}

/* A program may map an ELF file in one piece, to run code in it; the loader lays it out. The
 * segment that is mapped as code is left alone, since a probe makes 64 KiB or more resident. */
static bool is_laid_out(const struct image *image, const ElfW(Phdr) * mapped)
{
    for (size_t index = 0; index < image->segment_count; index++) {
        const ElfW(Phdr) *segment = &image->segments[index];
        if (segment != mapped && segment->p_type == PT_LOAD && segment->p_memsz &&
            !page_is_readable(image->bias + segment->p_vaddr + segment->p_memsz - 1))
            return false;
    }
    return true;
}

bool image_from_mapping(const struct mapping *mapping, uintptr_t address, struct image *image)
{
    if (!mapping->executable || !mapping->path[0] || !read_segments(mapping->file_start, image))
        return false;
    uint64_t file_offset = mapping->file_offset + (address - mapping->start);
    for (size_t index = 0; index < image->segment_count; index++) {
        const ElfW(Phdr) *segment = &image->segments[index];
        if (segment->p_type == PT_LOAD && file_offset - segment->p_offset < segment->p_filesz) {
            image->bias = address - (segment->p_vaddr + file_offset - segment->p_offset);
            uintptr_t end = image->bias + segment->p_vaddr + segment->p_memsz;
            return is_laid_out(image, end <= mapping->end ? segment : NULL);
        }
    }
    return false;
}

const ElfW(Phdr) * image_segment_at(const struct image *image, uintptr_t address)
{
    for (size_t index = 0; index < image->segment_count; index++) {
        const ElfW(Phdr) *segment = &image->segments[index];
        if (segment->p_type == PT_LOAD &&
            address - image->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static size_t round_up(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static struct byte_span note_in(const unsigned char *notes, const ElfW(Phdr) * segment,
                                const char *owner, uint32_t type)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t contents = round_up(at + sizeof *note + note->n_namesz, alignment);
        if (contents + note->n_descsz > segment->p_memsz)
            break;
        if (note->n_type == type && note->n_namesz > strlen(owner) &&
            memcmp(note + 1, owner, strlen(owner) + 1) == 0)
            return (struct byte_span){notes + contents, note->n_descsz};
        at = round_up(contents + note->n_descsz, alignment);
    }
    return (struct byte_span){0};
}

/* NULL if the segment is of another type, or was not loaded. */
static const unsigned char *contents_of(const struct image *image, size_t index, uint32_t type)
{
    uintptr_t start = image->bias + image->segments[index].p_vaddr;
    return image->segments[index].p_type == type && image_segment_at(image, start)
               ? (const unsigned char *)start
               : NULL;
}

struct byte_span image_note(const struct image *image, const char *owner, uint32_t type)
{
    struct byte_span note = {0};
    for (size_t index = 0; index < image->segment_count && !note.count; index++) {
        const unsigned char *notes = contents_of(image, index, PT_NOTE);
        if (notes)
            note = note_in(notes, &image->segments[index], owner, type);
    }
    return note;
}

struct byte_span image_build_id(const struct image *image)
{
    return image_note(image, ELF_NOTE_GNU, NT_GNU_BUILD_ID);
}

const unsigned char *image_unwind_index(const struct image *image)
{
    const unsigned char *index_section = NULL;
    for (size_t index = 0; index < image->segment_count && !index_section; index++)
        index_section = contents_of(image, index, PT_GNU_EH_FRAME);
    return index_section;
}
