/* A loaded ELF module, as its own headers in memory describe it. Async-signal-safe. */
#ifndef MPIPROF_CORE_CODE_IMAGE_H
#define MPIPROF_CORE_CODE_IMAGE_H

#include "common/core/code/mapping.h"

#include <link.h>

struct image {
    uintptr_t bias; /* an address in memory less the same in the file */
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

struct byte_span {
    const unsigned char *bytes;
    size_t count;
};

/* For callers that may not ask the loader. False unless the address is code of an ELF file. */
bool image_from_mapping(const struct mapping *mapping, uintptr_t address, struct image *image);

/* The loadable segment that holds the address, or NULL. */
const ElfW(Phdr) * image_segment_at(const struct image *image, uintptr_t address);

/* Empty if there is none. */
struct byte_span image_note(const struct image *image, const char *owner, uint32_t type);
struct byte_span image_build_id(const struct image *image);

/* The .eh_frame_hdr section, or NULL. */
const unsigned char *image_unwind_index(const struct image *image);

#endif
